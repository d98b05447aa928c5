import { sql } from "drizzle-orm";
import { DriftpenError } from "@/lib/core/errors";
import type { Reader } from "@/lib/platform/context";
import { jobs } from "@/lib/platform/db/schema/jobs";

export async function requireDatabase({ db }: Reader): Promise<void> {
  try {
    await db.select({ one: sql`1` }).from(jobs).limit(1);
  } catch (cause) {
    throw new DriftpenError("unavailable", "The database does not answer.", { cause });
  }
}
