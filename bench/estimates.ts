// Realised and estimated metrics against the tables that NannyML publishes. Usage: npx tsx bench/estimates.ts DATA
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse } from "d3-dsv";
import { cellsOf } from "@/lib/core/frame";
import { type EstimatedPerformance, estimatePerformance, fitEstimator } from "@/lib/core/metrics/estimate";
import { measure } from "@/lib/core/metrics/measure";
import type { Metric } from "@/lib/core/metrics/performance";
import { type ScoredRows, takeScored } from "@/lib/core/metrics/rows";
import type { Target } from "@/lib/core/target";
import { readFrame } from "@/lib/platform/tables/frames";
import { BINARY, REGRESSION } from "./generated-rows";

const data = process.argv[2];
if (!data) throw new Error("Name the data folder: npx tsx bench/estimates.ts DATA");

async function load(file: string, label: string): Promise<ScoredRows> {
  const { frame } = await readFrame({ path: join(data, file), options: { ignore: ["timestamp"] } });
  const numbers = (name: string): Float64Array | null => {
    const column = frame.columns.find((candidate) => candidate.name === name);
    return column ? Float64Array.from(cellsOf(column)) : null;
  };
  const missing = new Float64Array(frame.rows).fill(Number.NaN);
  const columns = frame.columns.filter(({ name }) => ![label, "id", "y_pred", "y_pred_proba"].includes(name));
  return {
    features: { ...frame, columns },
    labels: numbers(label) ?? missing,
    predictions: { predicted: numbers("y_pred") ?? missing, scores: numbers("y_pred_proba") },
  };
}

function chunk(rows: ScoredRows, start: number, end: number): ScoredRows {
  return takeScored(
    rows,
    Int32Array.from({ length: end - start }, (_, i) => start + i),
  );
}

function estimating(target: Target, reference: ScoredRows): (rows: ScoredRows) => EstimatedPerformance {
  const estimator = fitEstimator(target, reference);
  if (!estimator) throw new Error("The reference has too few labels.");
  return (rows) => estimatePerformance(estimator, rows.features, rows.predictions);
}

/** The largest gap from a published table, metric by metric. */
function gaps(
  table: string,
  rows: ScoredRows,
  compute: (rows: ScoredRows) => Pick<EstimatedPerformance, "metrics">,
): object[] {
  const published = csvParse(readFileSync(join(data, table), "utf8"));
  const ours = published.map((row) => compute(chunk(rows, Number(row.start_index), Number(row.end_index) + 1)).metrics);
  return (Object.keys(ours[0]) as Metric[]).flatMap((metric) => {
    const prefix = metric === "auc" ? "roc_auc" : metric;
    if (!published.columns.includes(`${prefix}_value`)) return [];
    const gap = published.map((row, i) =>
      Math.abs((ours[i][metric]?.value ?? Number.NaN) - Number(row[`${prefix}_value`])),
    );
    const inErrors = published.map((row, i) => gap[i] / Number(row[`${prefix}_sampling_error`]));
    const largest = { gap: Math.max(...gap).toExponential(1), in_sampling_errors: Math.max(...inErrors).toFixed(2) };
    return { table, metric, chunks: published.length, ...largest };
  });
}

const loans = await load("car_loan/monitoring.csv", "repaid");
const houses = await load("california/analysis.csv", "clf_target");
console.table([
  ...gaps("car_loan/expected/realized.csv", loans, (rows) => measure(BINARY, rows.labels, rows.predictions)),
  ...gaps("car_loan/expected/cbpe.csv", loans, estimating(BINARY, await load("car_loan/reference.csv", "repaid"))),
  ...gaps(
    "california/expected/cbpe_last_two_months.csv",
    houses,
    estimating(BINARY, await load("california/reference.csv", "clf_target")),
  ),
]);

// No table is published for the model of the loss, so it is set beside the real labels.
const CHUNK = 6000;
const prices = await load("car_price/monitoring.csv", "y_true");
const estimate = estimating(REGRESSION, await load("car_price/reference.csv", "y_true"));
console.table(
  Array.from({ length: Math.floor(prices.labels.length / CHUNK) }, (_, i) => {
    const rows = chunk(prices, i * CHUNK, (i + 1) * CHUNK);
    const [real, estimated] = [measure(REGRESSION, rows.labels, rows.predictions), estimate(rows)].map(
      ({ metrics }) => metrics,
    );
    const both = (metric: Metric): string =>
      `${estimated[metric]?.value.toFixed(0)} / ${real[metric]?.value.toFixed(0)}`;
    return { "car_price MAE, estimated / real": both("mae"), RMSE: both("rmse") };
  }),
);
