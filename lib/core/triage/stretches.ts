import { type Frame, sliceFrame, takeRows, takeValues } from "@/lib/core/frame";
import { completeRows, slicePredictions, takePredictions } from "@/lib/core/metrics/rows";
import type { Labels, Predictions } from "@/lib/core/target";
import type { History, Stretch, Window } from "./history";

/** Some of a history's rows. */
export interface Rows {
  features: Frame;
  labels: Labels;
  predictions: Predictions;
}

export function sizeOf({ start, end }: Stretch): number {
  return end - start;
}

/** Shares the history's memory. */
export function rowsIn({ features, labels, predictions }: Rows, { start, end }: Stretch): Rows {
  return {
    features: sliceFrame(features, start, end),
    labels: labels.subarray(start, end),
    predictions: slicePredictions(predictions, start, end),
  };
}

export function rowsAt({ features, labels, predictions }: Rows, rows: ArrayLike<number>): Rows {
  return {
    features: takeRows(features, rows),
    labels: takeValues(labels, rows),
    predictions: takePredictions(predictions, rows),
  };
}

/** The indexes of the stretch's rows that have a label, ascending. */
export function labelledIn({ labels }: Pick<Rows, "labels">, { start, end }: Stretch): Int32Array {
  return completeRows([labels.subarray(start, end)]).map((row) => row + start);
}

/** The first row that the champion both served and was not trained on. */
export function firstTestRow({ champion, reference }: History): number {
  const { origin, trained_until, serving_since } = champion;
  // The built-in champion can be replayed on rows that an earlier one served. A user's model cannot.
  return Math.max(reference.end, trained_until, origin === "user" ? serving_since : 0);
}

/** The windows that test the champion, oldest first: those with labels on rows that it was not trained on. */
export function testWindows(history: History): Window[] {
  const first = firstTestRow(history);
  return history.windows
    .map((window) => ({ ...window, start: Math.max(window.start, first) }))
    .filter((window) => window.start < window.end && rowsIn(history, window).labels.some(Number.isFinite));
}
