import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { and, eq, inArray, lt, lte, notExists, notInArray, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import type { Db } from "@/lib/platform/db/open";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { write } from "@/lib/platform/db/write";
import { type ClaimedJob, type JobKind, LEASE_MS } from "./job";

const earlier = alias(jobs, "earlier");

/**
 * Takes the job of these kinds that has been due longest, under a new lease. A worker leaves out those that
 * it has in hand, whose leases look ended after the machine has slept.
 */
export async function claimJob(ctx: Context, kinds: JobKind[], inHand: number[] = []): Promise<ClaimedJob | null> {
  // An idle worker only reads, and leaves the write lock to others.
  if (!(await findDueJob(ctx.db, kinds, inHand, ctx.clock().toISOString()))) return null;

  return write(ctx, async (tx) => {
    const due = await findDueJob(tx.db, kinds, inHand, tx.now);
    if (!due) return null;
    const lease = { id: due.id, token: randomUUID() };
    const [job] = await tx.db
      .update(jobs)
      .set({
        key: null,
        run_at: shiftTime(tx.now, LEASE_MS),
        attempts: sql`${jobs.attempts} + 1`,
        lease_token: lease.token,
        holder_host: hostname(),
        holder_pid: process.pid,
      })
      .where(eq(jobs.id, due.id))
      .returning({ kind: jobs.kind, payload: jobs.payload, model_name: jobs.model_name, attempts: jobs.attempts });
    return { ...job, lease } as ClaimedJob;
  });
}

function findDueJob(db: Db, kinds: JobKind[], inHand: number[], now: string): Promise<{ id: number } | undefined> {
  const aheadInQueue = db
    .select({ id: earlier.id })
    .from(earlier)
    .where(and(eq(earlier.queue, jobs.queue), lt(earlier.id, jobs.id)));
  return db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(lte(jobs.run_at, now), inArray(jobs.kind, kinds), notInArray(jobs.id, inHand), notExists(aheadInQueue)))
    .orderBy(jobs.run_at)
    .limit(1)
    .get();
}
