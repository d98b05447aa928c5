// Which rows a challenger learns from, and which it is tested on.
import { least } from "d3-array";
import { fit, QUICK_EFFORT } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { lossOf } from "@/lib/core/metrics/catalogue";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { metricValue } from "@/lib/core/metrics/measure";
import { type ScoredRows, sampleComplete, takeScored } from "@/lib/core/metrics/rows";
import { counted } from "@/lib/core/words";
import type { History, Stretch } from "./history";
import { firstTestRow, labelledBefore, labelledIn, rowsIn } from "./stretches";

/** Either stretch may hold rows with no label, which are to be left out. */
export interface Training {
  train: Stretch;
  holdout: Stretch;
}

export interface Refusal {
  refusal: string;
}

/** Checks that bound the rows in question. Each is null where the evidence shows no such thing. */
export interface Onsets {
  /** From where a fresh model would have done better. `offset` is a share of that window's rows. */
  saving: { check_id: number; offset: number } | null;
  harm: number | null;
  /** The loss has doubled, so the harm's onset marks a break. */
  is_break: boolean;
}

/** In periods, or as a share of the changed rows if they are more. A longer one leaves the challenger out of date. */
const LONGEST_HOLDOUT = 0.25;
const LEAST_TRAINED = 200;
const MOST_REHEARSED = 10_000;

/** For a user's trainer: half of the rows since the change are held out, and the other half teach what changed. */
export function chooseTraining(history: History, onsets: Onsets): Training | Refusal {
  const { period } = history;
  const rows = newRows(history);
  const onset = findOnset(history, onsets);
  const changed = rows.filter((row) => row >= onset).length;
  const holdout = holdOut(history, rows, Math.min(changed / 2, LONGEST_HOLDOUT * Math.max(period, changed)));
  if (!holdout) return tooFewLabels(rows);
  const taught = labelledIn(history, { start: Math.min(onset, holdout.start), end: holdout.start }).length;
  return { train: chooseReach(history, holdout.start, taught), holdout };
}

/** A ledger may idle above zero before a change. Windows that are nearer the expected level than the harm are not of it. */
function findOnset(history: History, { harm, saving }: Onsets): number {
  const { metric, target, windows, champion } = history;
  const start = rowAt(history, harm ?? saving?.check_id ?? null);
  const level = champion.expected?.metrics[metric];
  if (harm === null || !level) return start;
  const lossIn = (stretch: Stretch): number => {
    const { labels, predictions } = rowsIn(history, stretch);
    return lossOf(metric, metricValue(metric, target, labels, predictions) ?? Number.NaN);
  };
  const midway = (lossOf(metric, level.value) + lossIn({ start, end: history.labels.length })) / 2;
  return windows.find((window) => window.start >= start && lossIn(window) >= midway)?.start ?? start;
}

/**
 * Older rows help where the rule still holds, and mislead where it does not. So the built-in learner rehearses on
 * stretches of several lengths, and the newest third of the shortest picks one.
 */
function chooseReach(history: History, end: number, taught: number): Stretch {
  const { target } = history;
  const counts = listReaches(history, end, taught);
  const choices = counts.map((count) => labelledBefore(history, end, count));
  const tested = labelledBefore(history, end, Math.ceil(counts[0] / 3));
  const trial = sampleOf(history, tested);
  if (choices.length === 1 || !hasEnoughLabels(target, trial.labels)) return choices[choices.length - 1];
  // On few rows, these tell two fits apart far sooner than a count of hits does.
  const metric = target.task === "regression" ? "rmse" : "log_loss";
  const rehearsed = choices.map((choice) => {
    const { features, labels, predictions } = sampleOf(history, { start: choice.start, end: tested.start });
    if (!hasEnoughLabels(target, labels)) return { choice, loss: Infinity };
    const model = fit(features, labels, target, QUICK_EFFORT, predictions.weights);
    const predicted = predict(model, trial.features, trial.predictions.weights);
    return { choice, loss: metricValue(metric, target, trial.labels, predicted) ?? Infinity };
  });
  return least(rehearsed.toReversed(), ({ loss }) => loss)?.choice ?? choices[0];
}

/** Ascending: the `taught` rows since the change, twice as many and so on up to a period, and all since the champion's first. */
function listReaches(history: History, end: number, taught: number): number[] {
  const { period, champion } = history;
  const fewest = Math.max(taught, LEAST_TRAINED);
  const counts = [Math.ceil(period)];
  for (let count = fewest; count < period; count *= 2) counts.push(count);
  if (champion.training_rows) {
    const since = labelledIn(history, { start: Math.min(champion.trained_until, end), end }).length;
    const all = champion.training_rows + (champion.expected?.rows ?? 0) + since;
    if (all > fewest && all < period) counts.push(all);
  }
  return counts.sort((a, b) => a - b);
}

function sampleOf(history: History, stretch: Stretch): ScoredRows {
  const rows = rowsIn(history, stretch);
  return takeScored(rows, sampleComplete([rows.labels], MOST_REHEARSED));
}

/** The labelled rows that the champion has not seen. */
export function newRows(history: History): Int32Array {
  return labelledIn(history, { start: firstTestRow(history), end: history.labels.length });
}

/** The row that lies `offset` of the way through a check's window; or 0, for no check. */
export function rowAt({ windows }: History, checkId: number | null, offset = 0): number {
  const window = windows.find(({ id }) => checkId !== null && id >= checkId);
  return window ? window.start + Math.floor(offset * (window.end - window.start)) : 0;
}

/** About `wanted` of the newest of these rows, and more where a class is too rare in them. */
export function holdOut({ target, labels }: History, rows: Int32Array, wanted: number): Stretch | null {
  const end = rows[rows.length - 1] + 1;
  for (let held = Math.max(1, Math.ceil(wanted)); held <= rows.length; held = Math.ceil(held * 1.25)) {
    const start = rows[rows.length - held];
    if (hasEnoughLabels(target, labels.subarray(start, end))) return { start, end };
  }
  return null;
}

export function tooFewLabels(rows: Int32Array): Refusal {
  if (rows.length === 0) return { refusal: "No labelled rows have arrived since the champion was trained." };
  return { refusal: `Too few labels to train and test a challenger: ${counted(rows.length, "new labelled row")}.` };
}
