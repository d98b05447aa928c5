import { sql } from "drizzle-orm";
import type { Context } from "@/lib/platform/context";
import { providerUsage } from "@/lib/platform/db/schema/llms";
import { write } from "@/lib/platform/db/write";
import type { Usage } from "./request";

export async function countCall(ctx: Context, provider: string, usage: Usage): Promise<void> {
  await write(ctx, (tx) =>
    tx.db
      .insert(providerUsage)
      .values({ provider, calls: 1, ...usage })
      .onConflictDoUpdate({
        target: providerUsage.provider,
        set: {
          calls: sql`${providerUsage.calls} + 1`,
          input_tokens: sql`${providerUsage.input_tokens} + ${usage.input_tokens}`,
          output_tokens: sql`${providerUsage.output_tokens} + ${usage.output_tokens}`,
        },
      }),
  );
}
