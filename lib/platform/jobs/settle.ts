import { sql } from "drizzle-orm";
import { shiftTime } from "@/lib/platform/clock";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { heldBy, type Tx } from "@/lib/platform/db/write";
import { JOBS_TOPIC, LEASE_MS, type Lease } from "./job";

// What a holder may do with its job. Each touches the row only while the lease's token is still on it.

export async function renewLease(tx: Tx, lease: Lease): Promise<void> {
  await tx.db
    .update(jobs)
    .set({ run_at: shiftTime(tx.now, LEASE_MS) })
    .where(heldBy(lease));
}

export async function releaseJob(tx: Tx, lease: Lease, delayMs: number): Promise<void> {
  await tx.db
    .update(jobs)
    .set({ run_at: shiftTime(tx.now, delayMs), lease_token: null, holder_host: null, holder_pid: null })
    .where(heldBy(lease));
  tx.announce(JOBS_TOPIC);
}

/** Puts a job back without counting the attempt. */
export async function postponeJob(tx: Tx, lease: Lease, delayMs: number): Promise<void> {
  await tx.db
    .update(jobs)
    .set({ attempts: sql`${jobs.attempts} - 1` })
    .where(heldBy(lease));
  await releaseJob(tx, lease, delayMs);
}

export async function removeJob(tx: Tx, lease: Lease): Promise<void> {
  await tx.db.delete(jobs).where(heldBy(lease));
  tx.announce(JOBS_TOPIC);
}
