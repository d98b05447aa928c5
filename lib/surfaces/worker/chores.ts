import { messageOf } from "@/lib/core/errors";
import type { IncidentKind } from "@/lib/core/incidents";
import { followMlflow } from "@/lib/features/acting/follow-mlflow";
import { clearIncident, recordIncident } from "@/lib/features/alerts/incidents";
import { tendApprovals } from "@/lib/features/deciding/approvals/lapse";
import { takeInWatchedFiles } from "@/lib/features/intake/watched-folders";
import { pingHeartbeat } from "@/lib/features/operating/heartbeat";
import { applyRetention } from "@/lib/features/operating/retention";
import { sweepStrayFiles } from "@/lib/features/operating/sweep";
import { watchForSilence } from "@/lib/features/watching/silence";
import { startDueChecks } from "@/lib/features/watching/start-due";
import { storeConditions } from "@/lib/features/watching/store-conditions";
import { botOf, updatesModeOf } from "@/lib/platform/channels/settings";
import { HOUR, MINUTE, SECOND } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";
import type { ClaimedJob } from "@/lib/platform/jobs/job";
import { postponeJob, removeJob } from "@/lib/platform/jobs/settle";
import { pollTelegram } from "@/lib/surfaces/telegram/poll";
import { watchWebhook } from "@/lib/surfaces/telegram/webhook";

/** Recurring work. Each is one job that never completes, so one process at a time does it, under a lease. */
interface Chore {
  /** The pause after each round. A round is also done at every start, and missed ones are not made up. */
  every: number;
  /** If it throws, that is one incident, which the next good round clears. */
  run(ctx: Context, stopping: AbortSignal): Promise<void>;
  /** How that incident is classified, if not as "system". */
  incident?: IncidentKind;
  /** Whether this host's config calls for it at all. */
  when?(ctx: Context): boolean;
}

const CHORES: Record<string, Chore> = {
  schedules: { every: 5 * SECOND, run: startDueChecks },
  silence: { every: MINUTE, run: watchForSilence },
  conditions: { every: 30 * SECOND, run: storeConditions },
  watched_folders: {
    every: 5 * SECOND,
    run: takeInWatchedFiles,
    when: ({ config }) => config.watched_folders.length > 0,
  },
  mlflow: {
    every: 30 * SECOND,
    run: followMlflow,
    incident: "deployment",
    when: ({ config }) => Object.keys(config.mlflow).length > 0,
  },
  heartbeat: { every: MINUTE, run: pingHeartbeat, when: ({ config }) => config.heartbeat_url !== undefined },
  retention: { every: HOUR, run: applyRetention },
  stray_files: { every: HOUR, run: sweepStrayFiles },
  approval_deadlines: { every: MINUTE, run: tendApprovals },
  telegram_polling: {
    every: 0,
    run: pollTelegram,
    incident: "notification",
    when: (ctx) => botOf(ctx) !== null && updatesModeOf(ctx) === "polling",
  },
  telegram_webhook: {
    every: MINUTE,
    run: watchWebhook,
    incident: "notification",
    when: (ctx) => botOf(ctx) !== null && updatesModeOf(ctx) === "webhook",
  },
};

export function wantedChores(ctx: Context): string[] {
  return Object.keys(CHORES).filter((name) => CHORES[name].when?.(ctx) ?? true);
}

/** Does one round, and puts the job back for the next, whatever came of it. */
export async function runChore(ctx: Context, job: ClaimedJob<"chore">, stopping: AbortSignal): Promise<void> {
  const { name } = job.payload;
  if (!wantedChores(ctx).includes(name)) return write(ctx, (tx) => removeJob(tx, job.lease));

  let failure: string | null = null;
  try {
    await CHORES[name].run(ctx, stopping);
  } catch (err) {
    failure = messageOf(err);
    ctx.log.error({ err, chore: name }, "chore failed");
  }
  await write(ctx, async (tx) => {
    const key = `chore:${name}`;
    if (failure === null) await clearIncident(tx, key);
    else if (!stopping.aborted) {
      const description = `The recurring work "${name.replaceAll("_", " ")}" failed. ${failure}`;
      const kind = CHORES[name].incident ?? "system";
      await recordIncident(tx, { key, kind, source: name, description, severity: "high", model_name: null });
    }
    await postponeJob(tx, job.lease, CHORES[name].every);
  });
}
