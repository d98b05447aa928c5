import type { Metric } from "./performance";

export const METRIC_LABELS: Record<Metric, string> = {
  accuracy: "Accuracy",
  precision: "Precision",
  recall: "Recall",
  f1: "F1",
  auc: "AUC",
  average_precision: "Average precision",
  log_loss: "Log loss",
  calibration_error: "Calibration error",
  mae: "MAE",
  rmse: "RMSE",
  r2: "R²",
};

/** The label as it stands inside a sentence: "accuracy", but "AUC". */
export function metricName(metric: Metric): string {
  return METRIC_LABELS[metric].replace(/^[A-Z](?=[a-z])/, (initial) => initial.toLowerCase());
}

const UNBOUNDED_LOSSES: Metric[] = ["log_loss", "mae", "rmse"];

export function higherIsBetter(metric: Metric): boolean {
  return metric !== "calibration_error" && !UNBOUNDED_LOSSES.includes(metric);
}

/** Lower is better, and 0 is perfect. */
export function lossOf(metric: Metric, value: number): number {
  return higherIsBetter(metric) ? 1 - value : value;
}

/** The least and the most that a metric can be. */
export function rangeOf(metric: Metric): [number, number] {
  if (metric === "r2") return [Number.NEGATIVE_INFINITY, 1];
  return [0, UNBOUNDED_LOSSES.includes(metric) ? Number.POSITIVE_INFINITY : 1];
}

/** "0.732"; in the label's own units, "77.6" or "1,204". It suits a difference of two values too. */
export function formatMetric(metric: Metric, value: number | null): string {
  if (value === null) return "n/a";
  const inLabelUnits = metric === "mae" || metric === "rmse";
  const digits = inLabelUnits
    ? {
        maximumSignificantDigits:
          Math.abs(value) >= 1000 ? Math.min(21, Math.floor(Math.log10(Math.abs(value))) + 1) : 3,
      }
    : { minimumFractionDigits: 3, maximumFractionDigits: 3 };
  return value.toLocaleString("en-US", { ...digits, signDisplay: "negative" });
}
