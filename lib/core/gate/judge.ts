import { takeValues } from "@/lib/core/frame";
import { formatMetric, lossOf, METRIC_LABELS, needsOf } from "@/lib/core/metrics/catalogue";
import { type Comparison, compareCards, compareOnRows } from "@/lib/core/metrics/compare";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { performanceOf } from "@/lib/core/metrics/measure";
import type { Estimate, Metric, Performance } from "@/lib/core/metrics/performance";
import { judgedRows, takePredictions } from "@/lib/core/metrics/rows";
import { scorecard } from "@/lib/core/metrics/scorecard";
import type { Labels, Predictions, Target } from "@/lib/core/target";
import { counted } from "@/lib/core/words";
import { type Guard, overallGuards, segmentGuards } from "./guards";
import { leastGainOf, type SegmentRows, type Tolerances } from "./settings";

/** Two models' predictions of the same rows, oldest first, which neither was trained on. */
export interface Contest {
  metric: Metric;
  target: Target;
  labels: Labels;
  champion: Predictions;
  challenger: Predictions;
  segments?: SegmentRows[];
  tolerances?: Tolerances;
}

export interface Judgement {
  /** A trade-off is a real gain that trips a guard. It is for a person to decide. */
  decision: "promote" | "reject" | "trade_off";
  reason: string;
  /** Above 0 when the challenger is better. Null where the metric is undefined on these rows. */
  gain: Estimate | null;
  guards: Guard[];
  champion: Performance;
  challenger: Performance;
}

export function judgeChallenger(contest: Contest): Judgement {
  const { metric, target, segments = [], tolerances = {} } = contest;
  const [labels, champion, challenger] = judgedRows(contest.labels, contest.champion, contest.challenger);
  const cards = { champion: scorecard(target, labels, champion), challenger: scorecard(target, labels, challenger) };
  const primary = compareCards(metric, cards.champion, cards.challenger);
  const guards = [
    ...overallGuards(metric, target, cards, tolerances),
    ...segmentGuards(metric, segments, (rows) => compareSegment(contest, rows), tolerances),
  ];
  return {
    ...decide(contest, labels, primary, guards),
    gain: primary?.gain ?? null,
    guards,
    champion: performanceOf(target, labels.length, cards.champion),
    challenger: performanceOf(target, labels.length, cards.challenger),
  };
}

function decide(
  contest: Contest,
  labels: Labels,
  primary: Comparison | null,
  guards: Guard[],
): Pick<Judgement, "decision" | "reason"> {
  const { metric, target } = contest;
  const rows = counted(labels.length, "held-out row");
  const skipped = unanswered(contest);
  if (skipped > 0) {
    const reason = `The challenger gave no prediction or score for ${counted(skipped, "row")} that the champion answered.`;
    return { decision: "reject", reason };
  }
  if (!hasEnoughLabels(target, labels)) {
    const scarce = target.task === "regression" ? "labels" : "labels, or too few of the rarer class,";
    return { decision: "reject", reason: `There are too few ${scarce} in ${rows} to compare the models.` };
  }
  if (!primary) {
    return { decision: "reject", reason: `${METRIC_LABELS[metric]} cannot be computed for both models on ${rows}.` };
  }

  const [gain, low, high] = [primary.gain.value, primary.gain.low, primary.gain.high].map((v) =>
    formatMetric(metric, v),
  );
  const figures = `${METRIC_LABELS[metric]} ${change(metric, primary)} on ${rows} (gain ${gain}, 95% interval ${low} to ${high})`;
  if (primary.gain.value <= 0) return { decision: "reject", reason: `${figures}, so the challenger is no better.` };
  if (primary.gain.low <= 0) return { decision: "reject", reason: `${figures}, which could be chance.` };
  const least = leastGainOf(metric, contest.tolerances) * lossOf(metric, primary.champion);
  if (primary.gain.low <= least) {
    return {
      decision: "reject",
      reason: `${figures}, which is not clearly more than the ${formatMetric(metric, least)} required.`,
    };
  }
  const losses = describeLosses(guards);
  if (losses.length === 0) return { decision: "promote", reason: `${figures}, and every guard held.` };
  return { decision: "trade_off", reason: `${figures}, but ${new Intl.ListFormat("en-US").format(losses)}.` };
}

export function describeLosses(guards: Guard[]): string[] {
  return guards.flatMap(({ tripped, name, metric, comparison }) =>
    tripped && comparison ? `${name} ${change(metric, comparison)}` : [],
  );
}

function change(metric: Metric | null, { champion, challenger }: Comparison): string {
  const show = (value: number): string => (metric ? formatMetric(metric, value) : `${(value * 100).toPrecision(3)}%`);
  return `goes from ${show(champion)} to ${show(challenger)}`;
}

/** A challenger must not win by leaving out the hard rows. */
function unanswered({ metric, labels, champion, challenger }: Contest): number {
  const needsScores = ["score", "probabilities"].includes(needsOf(metric));
  const answers = ({ predicted, scores }: Predictions, row: number): boolean =>
    Number.isFinite(predicted[row]) && (!needsScores || Number.isFinite(scores?.[row]));
  return labels.filter((label, row) => !Number.isNaN(label) && answers(champion, row) && !answers(challenger, row))
    .length;
}

function compareSegment(
  { metric, target, champion, challenger, ...contest }: Contest,
  rows: ArrayLike<number>,
): Comparison | null {
  const labels = takeValues(contest.labels, rows);
  // A segment that has only one class is still enough for accuracy.
  if (!hasEnoughLabels(metric === "accuracy" ? { task: "regression" } : target, labels)) return null;
  return compareOnRows(metric, target, labels, takePredictions(champion, rows), takePredictions(challenger, rows));
}
