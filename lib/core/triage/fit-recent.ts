import { type Frame, takeRows, takeValues } from "@/lib/core/frame";
import { type Effort, FULL_EFFORT, fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { averageModels, pinLastFeature } from "@/lib/core/learner/model";
import { spreadSample } from "@/lib/core/random";
import type { History } from "./history";
import { labelledIn } from "./stretches";

interface Recipe {
  /** Their mean is the model. Each takes the newest `merged` bands for one. */
  fits: { effort: Effort; merged: number }[];
  /** The newest band's length, in periods. */
  newestBand: number;
  /** Each band gives half as many rows as a period has, up to this many. */
  mostRows: number;
}

/**
 * Large trees learn the detail of the last half period. Small ones follow the newest rows, which may or may not last.
 * Their mean is near the better.
 */
export const CHALLENGER: Recipe = {
  fits: [
    { effort: FULL_EFFORT, merged: 3 },
    { effort: { rounds: 30, leaves: 8, learningRate: 0.25 }, merged: 1 },
  ],
  newestBand: 1 / 8,
  mostRows: 200_000,
};

/** Only evidence, and fitted for every summary, so its cost is bounded. */
export const STANDBY: Recipe = {
  fits: [{ effort: { rounds: 30, leaves: 12, learningRate: 0.2 }, merged: 1 }],
  newestBand: 1 / 16,
  mostRows: 4000,
};

const LEAST_ROWS_IN_BAND = 100;

export interface RecentFit {
  model: BoostedModel;
  /** How many rows it was fitted on. */
  rows: number;
}

/** Where a fit's rows end, where a sudden change began if one did, and the features that it must do without. */
export interface Span {
  end: number;
  /** How many of the model's rows it goes back. */
  reach?: number;
  onset?: number;
  /** Otherwise it may be a passing change, and only a fit that follows the newest rows is cut at it. */
  isBreak?: boolean;
  without?: string[];
}

/**
 * Fits the labelled rows before `end` to predict the ones after it. Going back, they are cut into age bands that double in
 * length, and each gives the same number of rows, so that a row counts for less as it ages. The band is an input while
 * fitting, and is then held at the newest: the trees keep from the past what still holds, and split off what does not.
 */
export function fitRecent(
  history: History,
  recipe: Recipe,
  { end, reach = Infinity, onset = 0, isBreak, without = [] }: Span,
): RecentFit {
  const sample = Math.max(LEAST_ROWS_IN_BAND, Math.min(recipe.mostRows, Math.ceil(history.period / 2)));
  const rows: number[] = [];
  const bands: number[] = [];
  for (const [band, all] of cutAgeBands(history, end, reach, recipe.newestBand * history.period).entries()) {
    for (const offset of spreadSample(all.length, sample)) {
      rows.push(all[offset]);
      bands.push(band);
    }
  }
  const features = soundFeatures(history, rows, without);
  const labels = takeValues(history.labels, rows);
  const weights = history.predictions.weights && takeValues(history.predictions.weights, rows);
  const models = recipe.fits.map(({ effort, merged }) => {
    const cut = isBreak || merged === 1 ? onset : 0;
    const values = Float64Array.from(
      bands,
      (band, index) => (band < merged ? 0 : 2 * band) + Number(rows[index] < cut),
    );
    const columns: Frame["columns"] = [...features.columns, { kind: "numeric", name: "", values }];
    return pinLastFeature(fit({ ...features, columns }, labels, history.target, effort, weights));
  });
  return { model: averageModels(models), rows: rows.length };
}

/** The labelled rows of each band that has any, newest first. */
function cutAgeBands(history: History, end: number, reach: number, newest: number): number[][] {
  const bands: number[][] = [];
  let [age, limit] = [0, 0];
  for (const part of [history.reference, ...history.windows].reverse()) {
    const last = Math.min(part.end, end);
    const labelled = labelledIn(history, { start: part.start, end: Math.max(part.start, last) });
    for (const row of labelled.toReversed()) {
      if (age >= reach && bands[0].length >= LEAST_ROWS_IN_BAND) return bands;
      if (age >= limit && (bands.at(-1)?.length ?? LEAST_ROWS_IN_BAND) >= LEAST_ROWS_IN_BAND) {
        bands.push([]);
        limit = Math.max(newest, 2 * age);
      }
      bands[bands.length - 1].push(row);
      age += (part.stride * (last - part.start)) / labelled.length;
    }
  }
  return bands;
}

/** A copy of these rows' features, blank wherever a window has a fault. */
function soundFeatures({ features, windows }: History, rows: number[], without: string[]): Frame {
  const columns = features.columns.filter(({ name }) => !without.includes(name));
  const taken = takeRows({ ...features, columns }, rows);
  for (const { start, end, faulty } of windows) {
    for (const column of taken.columns.filter(({ name }) => faulty.includes(name))) {
      rows.forEach((row, index) => {
        if (row < start || row >= end) return;
        if (column.kind === "numeric") column.values[index] = Number.NaN;
        else column.codes[index] = -1;
      });
    }
  }
  return taken;
}
