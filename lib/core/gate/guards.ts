import { sort } from "d3-array";
import { higherIsBetter, lossOf, metricName } from "@/lib/core/metrics/catalogue";
import { type Comparison, compareCards, paired } from "@/lib/core/metrics/compare";
import { classReaders, macroReader } from "@/lib/core/metrics/confusion";
import { errorOf, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import type { Metric } from "@/lib/core/metrics/performance";
import type { Scorecard } from "@/lib/core/metrics/scorecard";
import type { Target } from "@/lib/core/target";
import type { SegmentRows, Tolerances } from "./settings";

/** Something that the challenger must not give up for its gain. */
export interface Guard {
  kind: "metric" | "class_recall" | "flagged" | "segment";
  /** As it stands in a sentence: "accuracy", "recall of fraud". */
  name: string;
  /** The metric whose units the figures are in. Null for the share of rows flagged. */
  metric: Metric | null;
  /** Null where too few rows bear on it. For the share flagged, the gain is the rise. */
  comparison: Comparison | null;
  /** In the figures' units. */
  tolerance: number;
  tripped: boolean;
}

export interface Cards {
  champion: Scorecard;
  challenger: Scorecard;
}

type Classification = Extract<Target, { task: "classification" }>;

const DEFAULTS = { metric: 0.03, error: 0.1, class_recall: 0.1, flagged: 0.5 };
const GUARD_METRICS: Metric[] = ["accuracy", "f1", "auc", "average_precision", "mae", "rmse"];
const LEAST_ROWS_OF_CLASS = 10;
const MOST_DECLARED_SHOWN = 3;

/** Both beyond the tolerance and beyond chance. */
function isLost(comparison: Comparison | null, tolerance: number): boolean {
  return comparison !== null && comparison.gain.value < -tolerance && comparison.gain.high < 0;
}

function metricGuard(metric: Metric, comparison: Comparison | null, tolerances: Tolerances): Guard {
  const tolerance = higherIsBetter(metric)
    ? (tolerances.metric ?? DEFAULTS.metric)
    : (tolerances.error ?? DEFAULTS.error) * lossOf(metric, comparison?.champion ?? 0);
  const tripped = isLost(comparison, tolerance);
  return { kind: "metric", name: metricName(metric), metric, comparison, tolerance, tripped };
}

/** The guards that need no segment. */
export function overallGuards(primary: Metric, target: Target, cards: Cards, tolerances: Tolerances): Guard[] {
  const guards = GUARD_METRICS.filter((metric) => metric !== primary)
    .map((metric) => metricGuard(metric, compareCards(metric, cards.champion, cards.challenger), tolerances))
    .filter((guard) => guard.comparison);
  if (target.task === "regression") return guards;
  guards.push(...recallGuards(target, cards, tolerances));
  return target.positive === null ? guards : [...guards, flaggedGuard(target.positive, cards, tolerances)];
}

/** Every named segment, and of the declared ones the worst. Among many, one looks worse by chance, so they need more evidence. */
export function segmentGuards(
  metric: Metric,
  segments: SegmentRows[],
  compare: (rows: ArrayLike<number>) => Comparison | null,
  tolerances: Tolerances,
): Guard[] {
  const guardOf = ({ name, rows }: SegmentRows): Guard => ({
    ...metricGuard(metric, compare(rows), tolerances),
    kind: "segment",
    name: `${metricName(metric)} in ${name}`,
  });
  const judged = segments
    .filter(({ is_declared }) => is_declared)
    .map(guardOf)
    .flatMap((guard) => (guard.comparison ? { guard, gain: guard.comparison.gain } : []));
  const sure = Math.sqrt(T_QUANTILE ** 2 + 2 * Math.log(judged.length));
  const declared = sort(judged, ({ gain }) => gain.high).map(({ guard, gain }) => ({
    ...guard,
    tripped: guard.tripped && gain.value + sure * errorOf(gain) < 0,
  }));
  const worst = sort(declared, ({ tripped }) => !tripped).slice(0, MOST_DECLARED_SHOWN);
  return [...segments.filter(({ is_declared }) => !is_declared).map(guardOf), ...worst];
}

function recallGuards({ classes }: Classification, { champion, challenger }: Cards, tolerances: Tolerances): Guard[] {
  const tolerance = tolerances.class_recall ?? DEFAULTS.class_recall;
  const meanRecall = champion.confusion(macroReader(classes.length, "recall")).value ?? 0;
  return classes.map((name, k) => {
    const { rows, recall } = classReaders(k);
    const enough = champion.rows(rows) >= LEAST_ROWS_OF_CLASS;
    const comparison = enough ? paired(champion.confusion(recall), challenger.confusion(recall), true) : null;
    // A stale champion that calls every row one class has a recall of it that no sound model could match.
    const evensOut = tolerances.class_recall === undefined && (comparison?.challenger ?? 0) >= meanRecall - tolerance;
    const tripped = isLost(comparison, tolerance) && !evensOut;
    return { kind: "class_recall", name: `recall of ${name}`, metric: "recall", comparison, tolerance, tripped };
  });
}

function flaggedGuard(positive: number, { champion, challenger }: Cards, tolerances: Tolerances): Guard {
  const { flagged, share } = classReaders(positive);
  const comparison = paired(champion.confusion(flagged), challenger.confusion(flagged), true);
  const tolerance = (tolerances.flagged ?? DEFAULTS.flagged) * (comparison?.champion ?? 0);
  const guard = { kind: "flagged", name: "the share of rows flagged", metric: null, comparison, tolerance } as const;
  if (!comparison) return { ...guard, tripped: false };
  const { value, low, high } = comparison.gain;
  const moved = Math.abs(value) > tolerance && (low > 0 || high < 0);
  // Following the real share of positives is what retraining is for.
  const real = champion.confusion(share).value ?? 0;
  const allowedMiss = Math.max(Math.abs(comparison.champion - real), DEFAULTS.flagged * real);
  const follows = tolerances.flagged === undefined && Math.abs(comparison.challenger - real) <= allowedMiss;
  return { ...guard, tripped: moved && !follows };
}
