import { and, eq, isNull } from "drizzle-orm";
import type { Context } from "@/lib/platform/context";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { write } from "@/lib/platform/db/write";
import { enqueueJob } from "./enqueue";

/** Sees that each chore has its one job, however many processes ask, and makes it due unless it is being done. */
export function scheduleChores(ctx: Context, names: string[]): Promise<void> {
  return write(ctx, async (tx) => {
    for (const name of names) {
      const queue = `chore:${name}`;
      if ((await tx.db.$count(jobs, eq(jobs.queue, queue))) === 0) await enqueueJob(tx, "chore", { name }, { queue });
    }
    await tx.db
      .update(jobs)
      .set({ run_at: tx.now })
      .where(and(eq(jobs.kind, "chore"), isNull(jobs.lease_token)));
  });
}
