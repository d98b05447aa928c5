// The built-in learner, fitted once on a stream's first fifth, beside scikit-learn's figure for the same task.
// Usage: npx tsx bench/learner-accuracy.ts DATA
import { mean, median, range } from "d3-array";
import { sliceFrame } from "@/lib/core/frame";
import { fit } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { metricValue } from "@/lib/core/metrics/measure";
import { slicePredictions } from "@/lib/core/metrics/rows";
import { loadStream, STREAM_NAMES, type StreamName } from "./streams";

const WINDOWS = 40;

/** The metric's mean over the windows, for scikit-learn's HistGradientBoosting with 60 trees. */
const NEVER_RETRAINED: Record<StreamName, number> = {
  electricity: 0.732,
  bike_sharing: 77.6,
  gas_sensor: 0.671,
  air_quality: 0.342,
  flights: 0.628,
  bank_marketing: 0.501,
};

const results: { stream: string; never: number; ours: number; shortfall: number; unit: string }[] = [];
for (const stream of STREAM_NAMES) {
  const never = NEVER_RETRAINED[stream];
  const { target, metric, features, labels } = await loadStream(process.argv[2], stream);
  const fifth = Math.floor(features.rows / 5);
  const predictions = predict(fit(sliceFrame(features, 0, fifth), labels.subarray(0, fifth), target), features);
  const edge = (window: number): number => fifth + Math.floor((window * (features.rows - fifth)) / WINDOWS);
  const ours =
    mean(range(WINDOWS), (window) => {
      const [start, end] = [edge(window), edge(window + 1)];
      return metricValue(metric, target, labels.subarray(start, end), slicePredictions(predictions, start, end));
    }) ?? Number.NaN;
  const [shortfall, unit] = metric === "mae" ? [ours / never - 1, "% of MAE"] : [never - ours, "points"];
  results.push({
    stream,
    never,
    ours: Number(ours.toPrecision(3)),
    shortfall: Math.round(1000 * shortfall) / 10,
    unit,
  });
}
console.table(results);
for (const unit of ["points", "% of MAE"]) {
  const shortfalls = results.filter((result) => result.unit === unit).map(({ shortfall }) => shortfall);
  console.log(`Median shortfall: ${median(shortfalls)?.toFixed(1)} ${unit}`);
}
