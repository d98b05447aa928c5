import { type Bin, totals } from "@/lib/core/statistics/bins";
import { holm } from "@/lib/core/statistics/holm";
import { rateTest } from "@/lib/core/statistics/homogeneity";
import { counted, percent } from "@/lib/core/words";
import type { Comparison } from "./compare";
import { isUsualSpell } from "./cycles";
import { undeclaredCode } from "./findings/sentinel";
import { type Suspicion, shown } from "./findings/wording";
import { isConstant, usableCount } from "./profile";
import type { ColumnReport } from "./report";
import { type CheckSettings, DEFAULT_THRESHOLDS } from "./settings";

/** The chance of a false alarm that one check may run, by where it is spent. */
export const FALSE_ALARMS = { columns: 0.003, class_rates: 0.001, multivariate: 0.001, contents: 0.005 };
export const LEAST_VALUES = 20;

export const USUAL_SPELL = "it differs, but no more than equally short stretches of the reference do";

export type ColumnStatus = Pick<ColumnReport, "status" | "reason">;

/** A column has drifted when its change is both significant, among all the columns, and large enough to matter. */
export function judgeDrift(
  comparisons: Comparison[],
  suspicions: Suspicion[],
  settings: CheckSettings,
): ColumnStatus[] {
  const unjudged = comparisons.map(whyUnjudged);
  const tested = comparisons.filter((_, i) => !unjudged[i]);
  const passed = holm(
    tested.map(({ p }) => p),
    FALSE_ALARMS.columns,
  );
  const significant = new Set(tested.filter((_, i) => passed[i]));
  return comparisons.map((comparison, i) => {
    const verdict = unjudged[i] ?? verdictOn(comparison, significant.has(comparison), settings);
    const reason = suspicions.find(({ column }) => column === comparison.name)?.reason;
    return reason ? { status: unjudged[i]?.status ?? "drifted", reason } : verdict;
  });
}

function whyUnjudged({ reference, current }: Comparison): ColumnStatus | null {
  if (reference.type === "time") return { status: "skipped", reason: "a time always moves on" };
  if (reference.type === "identifier") return { status: "skipped", reason: "an identifier differs in every row" };
  const [before, now] = [usableCount(reference), usableCount(current)];
  if (Math.min(before, now) >= LEAST_VALUES) return null;
  // With no values, the reference has no type by which the current cells could be counted.
  if (before === 0) return { status: "insufficient_data", reason: "the reference has no values" };
  const reason = `${counted(now, "value")} against the reference's ${before.toLocaleString("en-US")}; each side needs ${LEAST_VALUES}`;
  return { status: "insufficient_data", reason };
}

function verdictOn(comparison: Comparison, isSignificant: boolean, settings: CheckSettings): ColumnStatus {
  const { name, reference, current, statistics, psi, bins, others } = comparison;
  const [general, own] = [settings.thresholds, settings.column_thresholds?.[name]];
  const least = (key: "psi" | "ks"): number => own?.[key] ?? general?.[key] ?? DEFAULT_THRESHOLDS[key];
  const isLarge = psi >= least("psi") || (statistics.ks !== null && statistics.ks >= least("ks"));
  if (reference.content) {
    const sizes = reference.type === "text" ? "lengths" : "norms";
    return isSignificant && isLarge
      ? { status: "drifted", reason: `its ${sizes} have moved` }
      : { status: "stable", reason: null };
  }
  const isText = reference.numbers && reference.type !== "numeric";
  const remark = isText
    ? "free text, watched through its length until its type is set to text"
    : undeclaredCode(reference);
  // Only a model's windows are known to be stretches of a stream. A second file may be a sample of any time.
  if (isSignificant && isLarge && settings.past && isUsualSpell(comparison)) {
    return { status: "stable", reason: USUAL_SPELL };
  }
  if (isSignificant && isLarge) {
    const beganToVary = isConstant(reference) && !isConstant(current);
    return { status: "drifted", reason: remark ?? (beganToVary ? "a constant began to vary" : null) };
  }
  if (isSignificant && others && others.p < FALSE_ALARMS.columns && others.ks >= least("ks")) {
    return { status: "drifted", reason: `its values other than ${shown(others.besides)} have moved` };
  }
  const rateChange = name === settings.predicted_class ? changedClassRate(bins) : null;
  if (rateChange) return { status: "drifted", reason: rateChange };
  return { status: "stable", reason: remark ?? (isSignificant ? "significant, but too small to matter" : null) };
}

/** Deciles cannot see a class that takes half a per cent of the rows, so each class is judged by its ratio. */
function changedClassRate(bins: Bin[]): string | null {
  const total = totals(bins);
  for (const { label, reference, current } of bins) {
    const [before, now] = [reference / total.reference, current / total.current];
    if (Math.max(before, now) < 2 * Math.min(before, now)) continue;
    const p = rateTest([reference, total.reference], [current, total.current]);
    if (p * bins.length > FALSE_ALARMS.class_rates) continue;
    return `the rate of class ${shown(label)} went from ${percent(before)} to ${percent(now)}`;
  }
  return null;
}
