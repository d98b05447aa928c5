import { type Frame, takeRows } from "@/lib/core/frame";
import { fit, QUICK_EFFORT } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { Predictions, Target } from "@/lib/core/target";
import { type Calibration, calibrate, fitCalibration } from "./calibration";
import { rangeOf } from "./catalogue";
import { addToConfusion, confusionReaders, emptyConfusion } from "./confusion";
import { around } from "./jackknife";
import { hasEnoughLabels } from "./labels";
import { rowLosses } from "./losses";
import { measure } from "./measure";
import { METRICS, type Metric, type Performance } from "./performance";
import { RANKING_READERS, sortScores } from "./ranking";
import { type ScoredRows, sampleComplete, takePredictions, takeScored } from "./rows";

/** What was learned from labelled rows, to judge unlabelled ones by. It is plain JSON. */
export type Estimator = { target: Target; known: Performance } & (
  | { method: "cbpe"; calibration: Calibration }
  | { method: "loss_model"; losses: Partial<Record<"accuracy" | "mae" | "rmse", BoostedModel>> }
);

/** What labels would probably show, provided that inputs still relate to them as they did. */
export interface EstimatedPerformance extends Pick<Performance, "rows" | "metrics"> {
  method: Estimator["method"];
}

type Values = Partial<Record<Metric, number | null>>;

const MOST_ROWS = { cbpe: 200_000, loss_model: 50_000 };

/** From rows that the model was not trained on. Null if too few have labels. */
export function fitEstimator(target: Target, reference: ScoredRows): Estimator | null {
  const method = target.task === "classification" && reference.predictions.scores ? "cbpe" : "loss_model";
  const rows = sampleComplete([reference.labels, ...neededBy(method, reference.predictions)], MOST_ROWS[method]);
  const inputs = method === "cbpe" ? { ...reference, features: { rows: 0, columns: [] } } : reference;
  const { features, labels, predictions } = takeScored(inputs, rows);
  if (!hasEnoughLabels(target, labels)) return null;
  const known = measure(target, labels, predictions);

  if (target.task === "classification" && predictions.scores) {
    const hits = labels.map((label, row) => Number(label === (target.positive ?? predictions.predicted[row])));
    return { target, known, method: "cbpe", calibration: fitCalibration(...sortScores(1, hits, predictions.scores)) };
  }
  const frame = withPrediction(features, predictions);
  const model = (metric: Metric): BoostedModel =>
    fit(frame, rowLosses(target, labels, predictions, metric), { task: "regression" }, QUICK_EFFORT);
  const losses =
    target.task === "regression" ? { mae: model("mae"), rmse: model("rmse") } : { accuracy: model("accuracy") };
  return { target, known, method: "loss_model", losses };
}

export function estimatePerformance(
  estimator: Estimator,
  features: Frame,
  predictions: Predictions,
): EstimatedPerformance {
  const { method, known } = estimator;
  const rows = sampleComplete(neededBy(method, predictions), MOST_ROWS[method]);
  const metrics: Performance["metrics"] = {};
  if (rows.length === 0) return { method, rows: 0, metrics };
  const sample = takePredictions(predictions, rows);
  const values =
    estimator.method === "cbpe"
      ? expectedFromScores(estimator.target, estimator.calibration, sample)
      : expectedFromLosses(estimator.losses, withPrediction(takeRows(features, rows), sample));
  // The noise of the labels that it learned from, and that of as many labels as these rows will get.
  const widening = Math.sqrt(1 + known.rows / rows.length);
  for (const metric of METRICS) {
    const [value, seen] = [values[metric] ?? null, known.metrics[metric]];
    if (value === null || !seen) continue;
    metrics[metric] = around(value, (widening * (seen.high - seen.low)) / 2, rangeOf(metric));
  }
  return { method, rows: rows.length, metrics };
}

function neededBy(method: Estimator["method"], { predicted, scores }: Predictions): Float64Array[] {
  return method === "cbpe" ? [predicted, scores ?? predicted.map(() => Number.NaN)] : [predicted];
}

/** Confidence-based performance estimation: each row counts as a positive by its calibrated chance of being one. */
function expectedFromScores(target: Target, calibration: Calibration, { predicted, scores }: Predictions): Values {
  if (target.task === "regression" || !scores) return {};
  const chances = scores.map((score) => calibrate(calibration, score));
  const { positive } = target;
  if (positive === null) return { accuracy: mean(chances) };

  const confusion = emptyConfusion(2);
  chances.forEach((chance, row) => {
    addToConfusion(confusion, positive, predicted[row], chance);
    addToConfusion(confusion, 1 - positive, predicted[row], 1 - chance);
  });
  const ranks = new Float64Array(2 * scores.length);
  let slot = -2;
  sortedFinite(scores).forEach((score, i, sorted) => {
    if (score !== sorted[i - 1]) slot += 2;
    const chance = calibrate(calibration, score);
    ranks[slot] += chance;
    ranks[slot + 1] += 1 - chance;
  });
  return Object.fromEntries([
    ...Object.entries(confusionReaders(2, positive)).map(([metric, read]) => [metric, read(confusion)]),
    ...Object.entries(RANKING_READERS).map(([metric, read]) => [metric, read(ranks)]),
  ]);
}

function expectedFromLosses(losses: Partial<Record<Metric, BoostedModel>>, frame: Frame): Values {
  const { accuracy, mae, rmse } = losses;
  const expected = (model: BoostedModel): number => Math.max(0, mean(predict(model, frame).predicted));
  return {
    accuracy: accuracy && Math.max(0, 1 - expected(accuracy)),
    mae: mae && expected(mae),
    rmse: rmse && Math.sqrt(expected(rmse)),
  };
}

/** Under a name that no column of a table can have. */
function withPrediction({ rows, columns }: Frame, { predicted }: Predictions): Frame {
  return { rows, columns: [...columns, { kind: "numeric", name: "", values: predicted }] };
}

function mean(values: Float64Array): number {
  return values.reduce((a, b) => a + b, 0) / values.length;
}
