import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { counted } from "@/lib/core/words";
import { assessHealth } from "./harm";
import type { History, Stretch } from "./history";
import { firstTestRow, labelledBefore, labelledIn, sizeOf } from "./stretches";

/** Either stretch may hold rows with no label, which are to be left out. */
export interface Training {
  train: Stretch;
  holdout: Stretch;
}

export interface Refusal {
  refusal: string;
}

/** Of the rows since the harm began. The rest teach the challenger what changed. */
const HELD_SHARE = 0.5;
/** Of the reference's size. A longer holdout would leave the challenger out of date before it is tested. */
const MOST_HELD = 0.25;
/** Of the reference's size. From here on, the rows since the onset are better off without older ones. */
const ENOUGH_ALONE = 0.1;
const LEAST_ALONE = 200;

/** Holds out the newest labelled rows, and trains on recent ones before them, some of which the champion never saw. */
export function chooseTraining(history: History): Training | Refusal {
  const split = splitNewRows(history);
  if ("refusal" in split) return split;
  const { holdout, changedAt, harmed } = split;
  const size = sizeOf(history.reference);
  const latest = labelledBefore(history, holdout.start, size);
  const changed = { start: changedAt, end: holdout.start };
  const standsAlone = harmed && labelledIn(history, changed).length >= Math.max(LEAST_ALONE, ENOUGH_ALONE * size);
  return { train: standsAlone && changed.start > latest.start ? changed : latest, holdout };
}

export interface Split {
  holdout: Stretch;
  /** Where the harm began or, with none, where the champion's knowledge ends. */
  changedAt: number;
  harmed: boolean;
}

export function splitNewRows(history: History): Split | Refusal {
  const first = firstTestRow(history);
  const fresh = labelledIn(history, { start: first, end: history.labels.length });
  if (fresh.length === 0) return { refusal: "No labelled rows have arrived since the champion was trained." };
  const { harmed } = assessHealth(history);
  const changedAt = harmed?.start ?? first;
  const changed = fresh.filter((row) => row >= changedAt).length;
  const wanted = Math.ceil(Math.min(HELD_SHARE * changed, MOST_HELD * sizeOf(history.reference)));
  // Where labels of a rare class are scarce, the holdout grows until it has enough.
  for (let held = wanted; held <= Math.ceil((2 * fresh.length) / 3); held = Math.ceil(held * 1.25)) {
    const holdout = { start: fresh[fresh.length - held], end: fresh[fresh.length - 1] + 1 };
    if (hasEnoughLabels(history.target, history.labels.subarray(holdout.start, holdout.end))) {
      return { holdout, changedAt, harmed: harmed !== null };
    }
  }
  return { refusal: `Too few labels to train and test a challenger: ${counted(fresh.length, "new labelled row")}.` };
}
