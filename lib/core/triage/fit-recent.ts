import { takeRows, takeValues } from "@/lib/core/frame";
import { averageModels } from "@/lib/core/learner/average";
import { type Effort, FULL_EFFORT, fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { pinLastFeature } from "@/lib/core/learner/pin";
import { spreadSample } from "@/lib/core/random";
import type { History } from "./history";
import { labelledIn, sizeOf } from "./stretches";

/** Large trees learn the detail, and small ones hold up better as the world moves on. Their mean is near the better. */
const EFFORTS: Effort[] = [FULL_EFFORT, { rounds: 30, leaves: 8, learningRate: 0.25 }];
const ERAS_IN_REFERENCE = 4;
const LEAST_ROWS_IN_ERA = 100;

const MOST_REMEMBERED = 24;

export interface RecentFit {
  model: BoostedModel;
  /** How many rows it was fitted on. */
  rows: number;
}

/** Fits the labelled rows before `end`, where harm began at `onset`. No era gives more than `mostPerEra` rows. */
export type Fitter = (history: History, end: number, onset: number, mostPerEra?: number) => RecentFit;

/** A fitter for one history as it grows. The same fit is asked for by both holdouts, and by the next few windows. */
export function rememberFits(): Fitter {
  const made = new Map<string, RecentFit>();
  return (history, end, onset, mostPerEra = Infinity) => {
    const { target, reference } = history;
    const length = Math.max(LEAST_ROWS_IN_ERA, Math.ceil(sizeOf(reference) / ERAS_IN_REFERENCE));
    const eras = {
      end,
      length,
      sample: Math.min(length, mostPerEra),
      onset: onset < end && onset > end - length ? onset : 0,
    };
    const key = JSON.stringify([eras, target]);
    const fitted = made.get(key) ?? fitEras(history, eras);
    made.set(key, fitted);
    if (made.size > MOST_REMEMBERED) made.delete([...made.keys()][0]);
    return fitted;
  };
}

interface Eras {
  end: number;
  /** The newest era's, in labelled rows. */
  length: number;
  /** How many rows each gives. */
  sample: number;
  /** Cuts the newest era in two. */
  onset: number;
}

/**
 * Fits the labelled rows before `end` to predict the ones after it. Going back, they are cut into eras that double in
 * length, and each gives the same number of rows, so that a row counts for less as it ages. The era is an input while
 * fitting, and is then held at the newest: the trees keep from the past what still holds, and split off what does not.
 */
function fitEras(history: History, { end, length: newest, sample, onset }: Eras): RecentFit {
  const labelled = labelledIn(history, { start: 0, end });

  const rows: number[] = [];
  const eras: number[] = [];
  for (let [last, length, era] = [labelled.length, newest, 0]; last > 0; length = labelled.length - last, era++) {
    const first = Math.max(0, last - length);
    for (const offset of spreadSample(last - first, sample)) {
      const row = labelled[first + offset];
      rows.push(row);
      eras.push(era > 0 ? era + 1 : Number(row < onset));
    }
    last = first;
  }
  const features = takeRows(history.features, rows);
  features.columns.push({ kind: "numeric", name: "", values: Float64Array.from(eras) });
  const labels = takeValues(history.labels, rows);
  const models = EFFORTS.map((effort) => pinLastFeature(fit(features, labels, history.target, effort)));
  return { model: averageModels(models), rows: rows.length };
}
