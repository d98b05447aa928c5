import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { counted } from "@/lib/core/words";
import type { History, Stretch } from "./history";
import { firstTestRow, labelledIn, sizeOf } from "./stretches";

/** Either stretch may hold rows with no label, which are to be left out. */
export interface Training {
  train: Stretch;
  holdout: Stretch;
}

export interface Refusal {
  refusal: string;
}

/** Holds out the newest labelled rows, and trains on recent ones before them, some of which the champion never saw. */
export function chooseTraining(history: History): Training | Refusal {
  const fresh = labelledIn(history, { start: firstTestRow(history), end: history.labels.length });
  if (fresh.length === 0) return { refusal: "No labelled rows have arrived since the champion was trained." };
  const size = sizeOf(history.reference);
  const held = Math.ceil(Math.min(fresh.length / 3, size / 4));
  const holdout = { start: fresh[fresh.length - held], end: fresh[fresh.length - 1] + 1 };
  if (!hasEnoughLabels(history.target, history.labels.subarray(holdout.start, holdout.end))) {
    return { refusal: `${counted(fresh.length, "new labelled row")} are too few to train and test a challenger.` };
  }
  return { train: { start: Math.max(0, holdout.start - size), end: holdout.start }, holdout };
}
