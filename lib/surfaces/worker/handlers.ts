import type { IncidentKind } from "@/lib/core/incidents";
import { failRun } from "@/lib/features/investigations/finish";
import type { Context } from "@/lib/platform/context";
import type { Tx } from "@/lib/platform/db/write";
import type { JobKind, JobPayloads } from "@/lib/platform/jobs/job";
import { advanceRun } from "./advance-run";

export interface Attempt {
  /** Counts this one. */
  attempts: number;
  /** Aborted at shutdown. Long work should then throw, and its job is put back with the attempt not counted. */
  stopping: AbortSignal;
}

export type HandledKind = Exclude<JobKind, "chore">;

export interface Handler<Payload> {
  /** A crash can cut it short anywhere, and it then runs again. It must look at what is stored before it acts. */
  run(ctx: Context, payload: Payload, attempt: Attempt): Promise<void>;
  /** How many of this kind one process runs at once. Kinds do not wait for each other. */
  concurrency: number;
  attempts: number;
  /** How the incident is classified when the job is given up. */
  incident: IncidentKind;
  /** Tidies up, in the commit that gives the job up. */
  giveUp?(tx: Tx, payload: Payload, reason: string): Promise<void>;
}

export const HANDLERS: { [Kind in HandledKind]: Handler<JobPayloads[Kind]> } = {
  investigate: { run: advanceRun, concurrency: 8, attempts: 6, incident: "investigation", giveUp: failRun },
  resume: { run: advanceRun, concurrency: 8, attempts: 6, incident: "investigation", giveUp: failRun },
};

export const JOB_KINDS = Object.keys(HANDLERS) as HandledKind[];
