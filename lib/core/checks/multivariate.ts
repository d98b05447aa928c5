import { type Column, cellsOf, type Frame, joinColumns, takeRows, takeValues } from "@/lib/core/frame";
import { type Effort, fit } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { seededRandom } from "@/lib/core/random";
import { rankSum } from "@/lib/core/statistics/rank-sum";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { Comparison } from "./compare";
import { FALSE_ALARMS } from "./drift";
import type { CheckReport } from "./report";

const LEAST_ROWS = 100;
/** About what one column gives when it has moved by the default threshold, and then some. */
const LEAST_AUC = 0.6;
const LEAST_IMPORTANCE = 0.1;
const TRAINING_SHARE = 0.6;
const EFFORT: Effort = { rounds: 12, leaves: 24, learningRate: 0.4 };

/** Trains a classifier to tell the two sides apart, and tests it on rows that it has not seen. */
export function testTogether(comparisons: Comparison[]): CheckReport["multivariate"] {
  const pairs = comparisons.flatMap(({ reference, current }): Column[][] =>
    reference.sample && current.sample ? [[reference.sample, current.sample]] : [],
  );
  if (pairs.length < 2) return null;
  const [before, now] = pairs[0].map((column) => cellsOf(column).length);
  if (Math.min(before, now) < LEAST_ROWS) return null;

  const frame: Frame = { rows: before + now, columns: pairs.map(([first, second]) => joinColumns(first, second)) };
  const sides = new Float64Array(frame.rows).fill(1, before);
  const random = seededRandom(1);
  const [training, testing]: number[][] = [[], []];
  for (let row = 0; row < frame.rows; row++) (random() < TRAINING_SHARE ? training : testing).push(row);

  const target = { task: "classification" as const, classes: ["reference", "current"], positive: 1 };
  const model = fit(takeRows(frame, training), takeValues(sides, training), target, EFFORT);
  const scores = predict(model, takeRows(frame, testing)).scores as Float64Array;
  const firstCurrent = testing.findIndex((row) => row >= before);
  const { auc, p } = rankSum(
    sortedFinite(scores.subarray(0, firstCurrent)),
    sortedFinite(scores.subarray(firstCurrent)),
  );
  const p_value = auc > 0.5 ? p / 2 : 1 - p / 2;
  const drifted = p_value <= FALSE_ALARMS.multivariate && auc >= LEAST_AUC;
  const leading = [...model.importance.entries()].filter(([, share]) => drifted && share >= LEAST_IMPORTANCE);
  return { auc, p_value, drifted, columns: leading.sort((a, b) => b[1] - a[1]).map(([i]) => frame.columns[i].name) };
}
