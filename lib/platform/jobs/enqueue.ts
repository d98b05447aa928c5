import { jobs } from "@/lib/platform/db/schema/jobs";
import type { Tx } from "@/lib/platform/db/write";
import { JOBS_TOPIC, type JobKind, type JobPayloads } from "./job";

interface JobOptions {
  /** Jobs in one queue run one at a time, in the order in which they were enqueued. */
  queue?: string;
  /** While a job with this key waits for its first attempt, another is not added. */
  key?: string;
  /** The model that an incident names if the job fails. */
  model_name?: string;
  run_at?: string;
}

/** Adds a job in the caller's commit, so that a change and its follow-up stand or fall together. */
export async function enqueueJob<Kind extends JobKind>(
  tx: Tx,
  kind: Kind,
  payload: JobPayloads[Kind],
  options: JobOptions = {},
): Promise<void> {
  await tx.db
    .insert(jobs)
    .values({ ...options, kind, payload, run_at: options.run_at ?? tx.now, created_at: tx.now })
    .onConflictDoNothing();
  tx.announce(JOBS_TOPIC);
}
