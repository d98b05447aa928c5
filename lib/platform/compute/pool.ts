import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { Piscina } from "piscina";
import { DriftpenError } from "@/lib/core/errors";
import { MINUTE } from "@/lib/platform/clock";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";
import type * as tasks from "./tasks";
import type { TaskOutcome } from "./thread";

type Tasks = typeof tasks;
type TaskInput<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type TaskResult<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

/** Runs a task in a worker thread. */
export type Compute = <Name extends keyof Tasks>(name: Name, input: TaskInput<Name>) => Promise<TaskResult<Name>>;

const CORES = Math.max(2, availableParallelism());

/** Each kind of work has threads of its own, so that no training or upload keeps an approval's evidence waiting. */
const LANES = {
  training: pLimit(CORES),
  evidence: pLimit(CORES),
  // One long check takes two, and must leave room for a small upload.
  rows: pLimit(CORES + 2),
};

const LANE_OF: Partial<Record<keyof Tasks, LimitFunction>> = {
  studyReference: LANES.training,
  tryLearner: LANES.training,
  handOutRows: LANES.training,
  judgePredictions: LANES.training,
  findEstimate: LANES.evidence,
  findExplanation: LANES.evidence,
  findPerformance: LANES.evidence,
  findSuccession: LANES.evidence,
  findTrial: LANES.evidence,
};

/** Threads hold no state, so a process has one set. Idle ones do not keep it alive. */
let threads: Piscina | undefined;

/** `close` waits for the tasks that were started through this `compute`. */
export function startComputePool(): { compute: Compute; close(): Promise<void> } {
  const running = new Set<Promise<TaskOutcome>>();

  async function compute<Name extends keyof Tasks>(name: Name, input: TaskInput<Name>): Promise<TaskResult<Name>> {
    const task = (LANE_OF[name] ?? LANES.rows)((): Promise<TaskOutcome> => {
      threads ??= startThreads();
      return threads.run({ name, input });
    });
    running.add(task);
    const outcome = await task.finally(() => running.delete(task));
    if ("refusal" in outcome) throw new DriftpenError(outcome.refusal.code, outcome.refusal.message);
    return outcome.result as TaskResult<Name>;
  }

  async function close(): Promise<void> {
    await Promise.allSettled(running);
  }

  return { compute, close };
}

function startThreads(): Piscina {
  return new Piscina({
    filename: join(PACKAGE_ROOT, "dist/compute-thread.js"),
    minThreads: 0,
    maxThreads: Object.values(LANES).reduce((sum, lane) => sum + lane.concurrency, 0),
    idleTimeout: 5 * MINUTE,
    // A thread that blocks between tasks would stall DuckDB's callbacks.
    atomics: "disabled",
  });
}
