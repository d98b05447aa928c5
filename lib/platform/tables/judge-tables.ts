import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type Comparison, compareColumn } from "@/lib/core/checks/compare";
import { judgeComparisons, sharedColumns } from "@/lib/core/checks/judge";
import type { ColumnProfile, TableProfile } from "@/lib/core/checks/profile";
import type { CheckReport } from "@/lib/core/checks/report";
import type { CheckSettings } from "@/lib/core/checks/settings";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";

/** Fewer are compared before a thread has started and warmed up. */
const LEAST_CELLS_FOR_A_THREAD = 4_000_000;
/** Of both sides of a column. With more, memory is dearer than time. */
const MOST_VALUES_LENT = 4_000_000;

let thread: CompareThread | undefined;

/** Starts the second thread while a large table is still being read. */
export function expectCells(cells: number): void {
  if (cells >= LEAST_CELLS_FOR_A_THREAD && availableParallelism() > 1) thread ??= new CompareThread();
}

/** As `judgeProfiles`, on two cores. */
export async function judgeTables(
  reference: TableProfile,
  current: TableProfile,
  settings: CheckSettings,
  onProgress?: (done: number) => void,
): Promise<CheckReport> {
  const names = sharedColumns(reference, current, settings);
  const comparisons: (Comparison | Promise<Comparison>)[] = [];
  const readers = [reference, current].map((table) => table.readInTurn?.(names));
  for (const [done, name] of names.entries()) {
    onProgress?.(done / names.length);
    await Promise.all(readers.map((reader) => reader?.next()));
    const sides = [reference.column(name), current.column(name)];
    // Lets the thread's answers in.
    if (thread) await setImmediate();
    comparisons.push(thread?.take(sides) ?? compareColumn(sides[0], sides[1]));
  }
  return judgeComparisons(reference, current, await Promise.all(comparisons), settings);
}

class CompareThread {
  // It would otherwise set 512 MiB aside for code, which counts against `ulimit -d`.
  private readonly worker = new Worker(join(PACKAGE_ROOT, "dist/compare-thread.js"), {
    execArgv: [],
    resourceLimits: { codeRangeSizeMb: 16 },
  });
  /** Room for the column in hand and for the next, so that the thread never waits. */
  private readonly free = [0, 1].map(() => new Float64Array(new SharedArrayBuffer(8 * MOST_VALUES_LENT)));
  private readonly waiting: PromiseWithResolvers<Comparison>[] = [];

  constructor() {
    this.worker.on("message", (comparison: Comparison) => {
      this.waiting.shift()?.resolve(comparison);
      if (this.waiting.length === 0) this.worker.unref();
    });
    this.worker.on("error", (error) => {
      thread = undefined;
      for (const { reject } of this.waiting) reject(error);
    });
    this.worker.unref();
  }

  /** Null if it is busy, or the column is not worth sending. */
  take(sides: ColumnProfile[]): Promise<Comparison> | null {
    const [first, second] = sides.map(({ numbers }) => numbers?.all?.length ?? 0);
    const isWorthIt = second > 0 && first + second <= MOST_VALUES_LENT && !sides[0].content;
    const room = isWorthIt && this.free.pop();
    if (!room) return null;
    const answer = Promise.withResolvers<Comparison>();
    this.waiting.push(answer);
    this.worker.ref();
    this.worker.postMessage([copiedTo(room, sides[0]), copiedTo(room.subarray(first), sides[1])]);
    // This also keeps a failure from counting as unhandled while other columns are compared.
    answer.promise.then(
      () => this.free.push(room),
      () => {},
    );
    return answer.promise;
  }
}

function copiedTo(room: Float64Array, profile: ColumnProfile): ColumnProfile {
  const { numbers } = profile;
  if (!numbers?.all) return profile;
  room.set(numbers.all);
  return { ...profile, numbers: { ...numbers, all: room.subarray(0, numbers.all.length) } };
}
