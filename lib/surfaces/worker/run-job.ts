import { DriftpenError, type ErrorCode, isDriftpenError, messageOf } from "@/lib/core/errors";
import { recordIncident } from "@/lib/features/incidents/record";
import { MINUTE, SECOND } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";
import { type ClaimedJob, type JobKind, LEASE_MS } from "@/lib/platform/jobs/job";
import { releaseJob, removeJob, renewLease } from "@/lib/platform/jobs/settle";
import { HANDLERS } from "./handlers";

/** A refusal with any other code would only be repeated. */
const TEMPORARY: ErrorCode[] = ["unavailable", "rate_limited", "storage_full"];

/** Runs a claimed job under its lease, then completes it, puts it back for later, or gives it up. Never throws. */
export async function runJob<Kind extends JobKind>(system: Context, job: ClaimedJob<Kind>): Promise<void> {
  const { lease, kind } = job;
  const ctx = { ...system, lease, log: system.log.child({ job: kind, job_id: lease.id }) };
  const logLoss = (err: unknown): void => ctx.log.warn({ err }, "job left to its lease");
  const renewal = setInterval(() => write(ctx, (tx) => renewLease(tx, lease)).catch(logLoss), LEASE_MS / 3);
  try {
    if (job.attempts > HANDLERS[kind].attempts) {
      throw new DriftpenError("internal", `The process died during each of ${job.attempts - 1} attempts.`);
    }
    await HANDLERS[kind].run(ctx, job.payload);
    await write(ctx, (tx) => removeJob(tx, lease));
  } catch (error) {
    await settleFailure(ctx, job, error).catch(logLoss);
  } finally {
    clearInterval(renewal);
  }
}

async function settleFailure<Kind extends JobKind>(ctx: Context, job: ClaimedJob<Kind>, error: unknown): Promise<void> {
  const handler = HANDLERS[job.kind];
  const mayPass = !isDriftpenError(error) || TEMPORARY.includes(error.code);
  const retry = mayPass && job.attempts < handler.attempts;
  ctx.log.error({ err: error, attempt: job.attempts, retry }, "job failed");

  await write(ctx, async (tx) => {
    if (retry) return releaseJob(tx, job.lease, backoff(job.attempts));
    await handler.giveUp?.(tx, job.payload, messageOf(error));
    await recordIncident(tx, {
      kind: handler.incident,
      source: job.kind,
      description: `The ${job.kind} job${job.model_name ? ` of ${job.model_name}` : ""} failed. ${messageOf(error)}`,
      severity: "high",
      model_name: job.model_name,
    });
    await removeJob(tx, job.lease);
  });
}

function backoff(attempts: number): number {
  return Math.min(SECOND * 2 ** (attempts - 1), 10 * MINUTE);
}
