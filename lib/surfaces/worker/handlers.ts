import type { IncidentKind } from "@/lib/core/incidents";
import { acceptBaseline } from "@/lib/features/acting/accept-baseline";
import { abandonDeployment, deployVersion } from "@/lib/features/acting/deploy";
import { promoteChallenger } from "@/lib/features/acting/promote";
import { retrain } from "@/lib/features/acting/retrain";
import { rollBackApproved } from "@/lib/features/acting/rollback";
import { announce } from "@/lib/features/channels/announce";
import { deliver } from "@/lib/features/channels/deliver";
import { withdrawMoot } from "@/lib/features/deciding/approvals/supersede";
import { failRun } from "@/lib/features/deciding/investigations/finish";
import { reworkHistory } from "@/lib/features/deciding/rework";
import { rescoreInTurn } from "@/lib/features/deciding/take-labels";
import { flushLabels } from "@/lib/features/intake/buffer/flush";
import { mergeLabels } from "@/lib/features/intake/merge-labels";
import { indexNames } from "@/lib/features/intake/name-index";
import { fileCalls } from "@/lib/features/intake/take-telemetry";
import { askProvider } from "@/lib/features/llms/ask";
import { startScheduledCheck } from "@/lib/features/llms/check";
import { confirmTraffic } from "@/lib/features/llms/confirm";
import { failProbeRun } from "@/lib/features/llms/end";
import { abandonModel } from "@/lib/features/operating/create-whole";
import { discardModelFiles } from "@/lib/features/operating/delete-model";
import { backfill, endBackfill } from "@/lib/features/watching/backfill";
import { checkOnSchedule, failScheduledRun, pullBetweenRuns } from "@/lib/features/watching/scheduled-check";
import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "@/lib/platform/db/write";
import type { JobKind, JobPayloads } from "@/lib/platform/jobs/job";
import { advanceRun } from "./advance-run";

interface Attempt {
  /** Counts this one. */
  attempts: number;
  /** Aborted at shutdown. Long work should then throw, and its job is put back with the attempt not counted. */
  stopping: AbortSignal;
}

export type HandledKind = Exclude<JobKind, "chore">;

export interface Handler<Payload> {
  /** A crash can cut it short anywhere, and it then runs again. It must look at what is stored before it acts. */
  run(ctx: Context, payload: Payload, attempt: Attempt): Promise<unknown>;
  /** How many of this kind one process runs at once. Kinds do not wait for each other. */
  concurrency: number;
  attempts: number;
  /** How the incident is classified when the job is given up. */
  incident: IncidentKind;
  /** Tidies up, in the commit that gives the job up. */
  giveUp?(tx: Tx, payload: Payload, reason: string): Promise<void>;
}

export const HANDLERS: { [Kind in HandledKind]: Handler<JobPayloads[Kind]> } = {
  announce: { run: announce, concurrency: 2, attempts: 6, incident: "notification" },
  // A try a minute, for a day.
  deliver: { run: deliver, concurrency: 8, attempts: 24 * 60, incident: "notification" },
  check: { run: checkOnSchedule, concurrency: 2, attempts: 4, incident: "check", giveUp: failScheduledRun },
  backfill: { run: backfill, concurrency: 2, attempts: 4, incident: "check", giveUp: endBackfill },
  abandon_model: { run: abandonModel, concurrency: 1, attempts: 6, incident: "system" },
  pull: { run: pullBetweenRuns, concurrency: 2, attempts: 4, incident: "source" },
  rescore: { run: rescoreInTurn, concurrency: 2, attempts: 6, incident: "check" },
  rework: { run: reworkHistory, concurrency: 2, attempts: 6, incident: "check" },
  index_names: { run: indexNames, concurrency: 1, attempts: 6, incident: "system" },
  flush_labels: { run: flushLabels, concurrency: 2, attempts: 6, incident: "system" },
  file_calls: { run: fileCalls, concurrency: 1, attempts: 6, incident: "system" },
  merge_labels: { run: mergeLabels, concurrency: 1, attempts: 6, incident: "system" },
  withdraw_moot: {
    run: (ctx, { model_name }) => write(ctx, (tx) => withdrawMoot(tx, model_name)),
    concurrency: 1,
    attempts: 6,
    incident: "system",
  },
  investigate: { run: advanceRun, concurrency: 8, attempts: 6, incident: "investigation", giveUp: failRun },
  resume: { run: advanceRun, concurrency: 8, attempts: 6, incident: "investigation", giveUp: failRun },
  retrain: { run: retrain, concurrency: 4, attempts: 6, incident: "training", giveUp: failRun },
  accept_baseline: { run: acceptBaseline, concurrency: 4, attempts: 6, incident: "check", giveUp: failRun },
  promote: { run: promoteChallenger, concurrency: 4, attempts: 6, incident: "deployment", giveUp: failRun },
  rollback: { run: rollBackApproved, concurrency: 4, attempts: 6, incident: "deployment", giveUp: failRun },
  deploy: { run: deployVersion, concurrency: 8, attempts: 5, incident: "deployment", giveUp: abandonDeployment },
  confirm_traffic: { run: confirmTraffic, concurrency: 8, attempts: 6, incident: "investigation", giveUp: failRun },
  probe: { run: askProvider, concurrency: 8, attempts: 4, incident: "provider", giveUp: failProbeRun },
  check_llm: { run: startScheduledCheck, concurrency: 4, attempts: 3, incident: "check", giveUp: failScheduledRun },
  discard_files: { run: discardModelFiles, concurrency: 1, attempts: 6, incident: "system" },
};

export const JOB_KINDS = Object.keys(HANDLERS) as HandledKind[];
