import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Piscina } from "piscina";
import { type Comparison, compareColumn } from "@/lib/core/checks/compare";
import type { RawColumn, TableProfile } from "@/lib/core/checks/profile";
import { cellsOf } from "@/lib/core/frame";

/** Below this, on both sides together, a thread takes longer to start than it saves. */
const LEAST_CELLS_FOR_THREAD = 8e6;
/** The thread is given its next column early, so that it never waits, unless columns are too long to hold so many. */
const MOST_ROWS_TO_QUEUE = 4e6;

/** Compares the named columns. Those of large tables are shared with a second thread. */
export async function compareColumns(
  reference: TableProfile,
  current: TableProfile,
  names: string[],
  onProgress: (done: number) => void,
): Promise<Comparison[]> {
  const rows = reference.rows + current.rows;
  const isLarge = rows * names.length >= LEAST_CELLS_FOR_THREAD && availableParallelism() > 1;
  const thread = isLarge ? await startThread() : null;
  const mostSent = rows > MOST_ROWS_TO_QUEUE ? 1 : 2;
  // Categories stay here, since copying their texts could cost more than counting them.
  const numeric = new Set(reference.headings.filter(({ measure }) => measure === "numbers").map(({ name }) => name));

  const comparisons: (Comparison | Promise<Comparison>)[] = [];
  let sent = 0;
  try {
    for (const [done, name] of names.entries()) {
      onProgress(done / names.length);
      const hasRoom = sent < Math.min(mostSent, names.length - done - 1);
      if (thread && hasRoom && numeric.has(name) && reference.raw && current.raw) {
        sent++;
        const comparison = send(thread, [reference.raw(name), current.raw(name)]);
        // A failure is thrown below, where all are awaited.
        comparison.then(() => sent--).catch(() => {});
        comparisons.push(comparison);
      } else comparisons.push(compareColumn(reference.column(name), current.column(name)));
      if (thread) await setImmediate();
    }
    return await Promise.all(comparisons);
  } finally {
    await thread?.destroy();
  }
}

async function startThread(): Promise<Piscina> {
  const [{ Piscina }, { PACKAGE_ROOT }] = await Promise.all([import("piscina"), import("@/lib/platform/package-root")]);
  return new Piscina({
    filename: join(PACKAGE_ROOT, "dist/compare-thread.js"),
    minThreads: 1,
    maxThreads: 1,
    concurrentTasksPerWorker: 2,
    // The options of a program that uses the library, such as --input-type, may not suit a thread.
    execArgv: [],
  });
}

/** The columns' memory moves to the thread, and is not copied. */
function send(thread: Piscina, sides: RawColumn[]): Promise<Comparison> {
  return thread.run(sides, { transferList: sides.map(({ column }) => cellsOf(column).buffer as ArrayBuffer) });
}
