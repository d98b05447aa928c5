import type { Comparison } from "@/lib/core/checks/compare";
import { usableCount } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { hasFewValues } from "@/lib/core/statistics/bins";
import { counted } from "@/lib/core/words";
import { commonValues, hasRisen, rateOfValue, shareOf } from "./shares";
import { fault, percent, shown } from "./wording";

const LEAST_RUN = 20;
const LEAST_SHARE = 0.2;
const LEAST_SCATTERED_SHARE = 0.3;
/** Among a few values, drift alone makes long runs of the commonest. */
const LEAST_SHARE_AMONG_FEW = 0.95;
const TIMES_THE_REFERENCE_RUN = 2;

/** One value fills the column, for far longer than the reference ever kept to one. */
export function findStuck({ name, reference, current }: Comparison): Finding | null {
  const count = usableCount(current);
  const isFew = reference.numbers ? hasFewValues(reference.numbers.sorted) : (reference.counts?.size ?? 0) <= 20;
  const isUnusual = (value: number | string, rows: number): boolean =>
    rows >= Math.max(LEAST_RUN, TIMES_THE_REFERENCE_RUN * (reference.run?.length ?? 0)) &&
    hasRisen(rateOfValue(reference, value), rateOfValue(current, value));
  const finding = (value: number | string, extent: string): Finding =>
    fault(
      "stuck_value",
      name,
      `\`${name}\` is stuck at ${shown(value)} ${extent}. Is a sensor, cache or default frozen?`,
    );

  // A constant that moves is drift: it was never free to vary.
  if (reference.numbers ? reference.numbers.min === reference.numbers.max : reference.counts?.size === 1) return null;
  const { run } = current;
  if (run && run.length >= (isFew ? LEAST_SHARE_AMONG_FEW : LEAST_SHARE) * count && isUnusual(run.value, run.length)) {
    return finding(run.value, `for ${counted(run.length, "row")} on end`);
  }

  const [value] = current.numbers
    ? commonValues(current.numbers.sorted, LEAST_SCATTERED_SHARE)
    : commonest(current.counts);
  if (value === undefined) return null;
  const [was, is] = [shareOf(rateOfValue(reference, value)), shareOf(rateOfValue(current, value))];
  const isSpike = is === 1 || (reference.numbers !== null && !isFew && is >= 10 * was);
  if (!isSpike || !isUnusual(value, is * count)) return null;
  return finding(value, `in ${percent(is)} of its rows, against ${percent(was)} in the reference`);
}

function commonest(counts: Map<string, number> | null): string[] {
  return counts?.size === 1 ? [...counts.keys()] : [];
}
