import type { Labels, Predictions, Target } from "@/lib/core/target";
import type { Metric } from "./performance";

/** What each row costs: a mistake, or the size of its error. Ranking metrics have no such thing, and take Brier's. */
export function rowLosses(
  target: Target,
  labels: Labels,
  { predicted, scores }: Predictions,
  metric?: Metric,
): Float64Array {
  if (target.task === "regression") {
    return labels.map((label, row) => Math.abs(label - predicted[row]) ** (metric === "rmse" ? 2 : 1));
  }
  const ranks = metric === "auc" || metric === "average_precision";
  if (ranks && scores?.every((score) => score >= 0 && score <= 1)) {
    return labels.map((label, row) => (Number(label === target.positive) - scores[row]) ** 2);
  }
  return labels.map((label, row) => Number(label !== predicted[row]));
}
