import type { Comparison } from "@/lib/core/checks/compare";
import { longestRun } from "@/lib/core/checks/longest-run";
import { type ColumnProfile, isConstant, restingValue, usableCount } from "@/lib/core/checks/profile";
import type { Usual } from "@/lib/core/checks/report";
import { hasFewValues } from "@/lib/core/statistics/bins";
import { commonValues, distinctValues } from "@/lib/core/statistics/sorted";
import { counted, percent } from "@/lib/core/words";
import { hasRisen, rateOfValue, shareOf } from "./usual";
import { fault, type Sign, shown } from "./wording";

const LEAST_ROWS = 20;
const LEAST_SHARE_ON_END = 0.2;
const LEAST_SHARE = 0.3;
/** The lengths of calm spells have a long tail, so a new record is no proof. */
const TIMES_THE_RECORD = 4;

/** One value fills the column, for far longer than it has ever kept to one. */
export function findStuck(comparison: Comparison, past: Usual): Sign {
  const { name, reference, current } = comparison;
  // A constant that moves is drift: it was never free to vary.
  const run = isConstant(reference) ? null : findRun(comparison);
  if (!run) return null;
  const { value, rows, extent } = run;
  const record = Math.max(recordOf(reference, value), past.run?.[1] ?? 0);
  if (rows < LEAST_ROWS || rows <= record || !hasRisen(rateOfValue(reference, value), rateOfValue(current, value))) {
    return null;
  }
  const isAtRest = value === restingValue(reference) && !isWellMixedFlag(reference, value);
  if (isAtRest || rows < TIMES_THE_RECORD * record) {
    const excuse = isAtRest
      ? "that is its usual value"
      : `earlier rows had a run of ${counted(Math.round(record), "row")}`;
    return { column: name, reason: `${shown(value)} ${extent}, but ${excuse}` };
  }
  return fault(
    "stuck_value",
    name,
    `\`${name}\` is stuck at ${shown(value)} ${extent}. Is a sensor, cache or default frozen?`,
  );
}

/** A long run, or a spike at a value that was rare. Drift can make one of a few values common, so that must fill the window. */
function findRun({ reference, current }: Comparison): { value: number | string; rows: number; extent: string } | null {
  const [{ run }, count] = [current, usableCount(current)];
  const before = reference.numbers?.sorted;
  const isMeasurement = before !== undefined && !hasFewValues(before);
  const leastOnEnd = LEAST_SHARE_ON_END * (run && isAtEdge(reference, run.value) ? 2 : 1);
  if (run && run.length >= (isMeasurement ? leastOnEnd : 0.95) * count) {
    return { value: run.value, rows: run.length, extent: `for ${counted(run.length, "row")} on end` };
  }
  const [value] = current.numbers ? commonValues(current.numbers.sorted, LEAST_SHARE) : (current.counts?.keys() ?? []);
  if (value === undefined) return null;
  const [was, is] = [reference, current].map((side) => shareOf(rateOfValue(side, value)));
  // Values pile up at the floor or cap of a scale, and a column that always had a spike may only have moved it.
  const isEdge = was > 0 && isAtEdge(reference, value);
  const isSpike = isMeasurement && !isEdge && is >= 10 * was && commonValues(before, is / 2).length === 0;
  const extent = `in ${percent(is)} of its rows, against ${percent(was)} in the reference`;
  return is === 1 || isSpike ? { value, rows: is * count, extent } : null;
}

/** Snow can stay away for a season. A flag or class that never came in spells has no such reason to keep to one side. */
function isWellMixedFlag(reference: ColumnProfile, value: number | string): boolean {
  const { numbers, run, rows } = reference;
  const runByChance = Math.log(rows) / -Math.log(shareOf(rateOfValue(reference, value)));
  return (!numbers || distinctValues(numbers.sorted, 2) !== null) && (run?.length ?? 0) < 2 * runByChance;
}

function isAtEdge({ numbers }: ColumnProfile, value: number | string): boolean {
  return value === numbers?.min || value === numbers?.max;
}

/** The reference's longest run. Long nights at 0 do not excuse a run at any other value. With no value, it is what holds for all. */
export function recordOf(reference: ColumnProfile, value?: number | string): number {
  const { run, sample, rows } = reference;
  if (!run || run.value === value || !isAtEdge(reference, run.value) || sample?.kind !== "numeric")
    return run?.length ?? 0;
  const others = sample.values.map((cell) => (cell === run.value ? Number.NaN : cell));
  return Math.min(run.length, (longestRun(others, -Number.MAX_VALUE).length * rows) / others.length);
}
