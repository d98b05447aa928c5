import { availableParallelism } from "node:os";
import { join } from "node:path";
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

/** More threads than cores, so that a small upload never queues behind long training. */
const SPARE_THREADS = 2;

/** Threads hold no state, so a process has one set. Idle ones do not keep it alive. */
let threads: Piscina | undefined;

/** `close` waits for the tasks that were started through this `compute`. */
export function startComputePool(): { compute: Compute; close(): Promise<void> } {
  const running = new Set<Promise<TaskOutcome>>();

  async function compute<Name extends keyof Tasks>(name: Name, input: TaskInput<Name>): Promise<TaskResult<Name>> {
    threads ??= startThreads();
    const task: Promise<TaskOutcome> = threads.run({ name, input });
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
    maxThreads: availableParallelism() + SPARE_THREADS,
    idleTimeout: 5 * MINUTE,
    // A thread that blocks between tasks would stall DuckDB's callbacks.
    atomics: "disabled",
  });
}
