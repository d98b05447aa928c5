import type { Comparison } from "@/lib/core/checks/compare";
import { type ColumnProfile, isConstant, usableCount } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { hasFewValues } from "@/lib/core/statistics/bins";
import { counted, percent } from "@/lib/core/words";
import { commonValues, hasRisen, rateOfValue, shareOf } from "./shares";
import { fault, shown } from "./wording";

const LEAST_RUN = 20;
const TIMES_THE_REFERENCE_RUN = 2;
const LEAST_SHARE_ON_END = 0.2;
const LEAST_SCATTERED_SHARE = 0.3;
/** For a value that drift alone can make very common: among many values, and among a few. */
const LEAST_PILE_ON_END = 0.45;
const NEARLY_ALL = 0.95;
const COMMON_SHARE = 0.1;

/** One value fills the column, for far longer than the reference ever kept to one. */
export function findStuck({ name, reference, current }: Comparison): Finding | null {
  // A constant that moves is drift: it was never free to vary.
  if (isConstant(reference)) return null;
  const count = usableCount(current);
  const isStuck = (value: number | string, rows: number, leastShare: number): boolean =>
    rows >= leastShare * count &&
    rows >= Math.max(LEAST_RUN, TIMES_THE_REFERENCE_RUN * (reference.run?.length ?? 0)) &&
    hasRisen(rateOfValue(reference, value), rateOfValue(current, value));
  const finding = (value: number | string, extent: string): Finding =>
    fault(
      "stuck_value",
      name,
      `\`${name}\` is stuck at ${shown(value)} ${extent}. Is a sensor, cache or default frozen?`,
    );

  const { run, numbers, counts } = current;
  const isMeasurement = reference.numbers !== null && !hasFewValues(reference.numbers.sorted);
  const leastPile = isMeasurement ? LEAST_PILE_ON_END : NEARLY_ALL;
  if (run && isStuck(run.value, run.length, canPileUp(reference, run.value) ? leastPile : LEAST_SHARE_ON_END)) {
    return finding(run.value, `for ${counted(run.length, "row")} on end`);
  }
  const [value] = numbers ? commonValues(numbers.sorted, LEAST_SCATTERED_SHARE) : (counts?.keys() ?? []);
  if (value === undefined) return null;
  const [was, is] = [shareOf(rateOfValue(reference, value)), shareOf(rateOfValue(current, value))];
  // A column that always had a common value may only have moved it.
  const hadSpike = commonValues(reference.numbers?.sorted ?? new Float64Array(), is / 2).length > 0;
  const isSpike = is === 1 || (numbers !== null && !hadSpike && !canPileUp(reference, value) && is >= 10 * was);
  if (!isSpike || !isStuck(value, is * count, LEAST_SCATTERED_SHARE)) return null;
  return finding(value, `in ${percent(is)} of its rows, against ${percent(was)} in the reference`);
}

/** One of a few values, a common one, or the floor or cap of a scale. */
function canPileUp(reference: ColumnProfile, value: number | string): boolean {
  const { numbers } = reference;
  const rate = rateOfValue(reference, value);
  if (shareOf(rate) >= COMMON_SHARE) return true;
  if (!numbers) return false;
  return hasFewValues(numbers.sorted) || (rate[0] > 1 && (value === numbers.min || value === numbers.max));
}
