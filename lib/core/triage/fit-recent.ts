import { takeRows, takeValues } from "@/lib/core/frame";
import { type Effort, fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { pinLastFeature } from "@/lib/core/learner/pin";
import { spreadSample } from "@/lib/core/random";
import type { History } from "./history";
import { labelledIn, sizeOf } from "./stretches";

const ERAS_IN_REFERENCE = 4;
const LEAST_ROWS_IN_ERA = 100;

export interface RecentFit {
  model: BoostedModel;
  rows: number;
}

/**
 * Fits the labelled rows before `end` to predict the ones after it. Going back, they are cut into eras that double in
 * length, and each gives the same number of rows, so that a row counts for less as it ages. The era is an input while
 * fitting, and is then held at the newest: the trees keep from the past what still holds, and split off what does not.
 */
export function fitRecent(
  history: History,
  end: number,
  changedAt: number,
  effort: Effort,
  mostRows = Number.POSITIVE_INFINITY,
): RecentFit {
  const labelled = labelledIn(history, { start: 0, end });
  const perEra = Math.max(LEAST_ROWS_IN_ERA, Math.ceil(sizeOf(history.reference) / ERAS_IN_REFERENCE));
  const rows: number[] = [];
  const eras: number[] = [];
  for (let [last, length, era] = [labelled.length, perEra, 0]; last > 0; length = labelled.length - last, era++) {
    const first = Math.max(0, last - length);
    for (const offset of spreadSample(last - first, Math.min(perEra, mostRows / ERAS_IN_REFERENCE))) {
      const row = labelled[first + offset];
      rows.push(row);
      eras.push(2 * era + Number(row < changedAt));
    }
    last = first;
  }
  const features = takeRows(history.features, rows);
  features.columns.push({ kind: "numeric", name: "", values: Float64Array.from(eras) });
  const model = fit(features, takeValues(history.labels, rows), history.target, effort);
  return { model: pinLastFeature(model), rows: rows.length };
}
