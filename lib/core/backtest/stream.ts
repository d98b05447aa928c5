import { max } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import { type Frame, sliceFrame } from "@/lib/core/frame";
import { metricValue } from "@/lib/core/metrics/measure";
import type { Metric } from "@/lib/core/metrics/performance";
import type { Labels, Predictions, Target } from "@/lib/core/target";
import type { LabelledRows } from "@/lib/core/triage/expected";
import type { Stretch } from "@/lib/core/triage/history";
import { counted } from "@/lib/core/words";

/** A model's whole past, oldest first. Classes that the reference lacks come last, in the order that they appear. */
export interface Stream {
  features: Frame;
  /** The label column's name. */
  label: string;
  labels: Labels;
  target: Target;
  metric: Metric;
  times: Float64Array | null;
  weights?: Float64Array;
  /** The user's own model's, where the table has them. That model is then the first champion. */
  logged?: Predictions;
  /** The table's columns of text and embeddings, which are no features. */
  unlearned?: string[];
}

export interface ReplayOptions {
  referenceShare: number;
  windows: number;
  /** In windows. At 0, a window's labels are known when it closes. */
  labelDelay: number;
  /** As a model's `page_price`. */
  pagePrice?: number;
}

export const DEFAULT_REPLAY: ReplayOptions = { referenceShare: 0.2, windows: 40, labelDelay: 0 };

export interface Timeline {
  reference: Stretch;
  /** `labelled_until`: when the window closes, labels have arrived for the rows before this one. */
  windows: (Stretch & { labelled_until: number })[];
}

const LEAST_REFERENCE_ROWS = 50;

export function referenceRows(rows: number, { referenceShare }: ReplayOptions): number {
  // The nudge keeps 0.29 × 100 from falling to 28.
  return Math.floor(rows * referenceShare + 1e-9);
}

export function cutTimeline(rows: number, schedule: ReplayOptions): Timeline {
  const { windows, labelDelay } = schedule;
  const first = referenceRows(rows, schedule);
  if (first < LEAST_REFERENCE_ROWS || rows - first < windows) {
    const needs = `a reference of ${LEAST_REFERENCE_ROWS} rows, and a row for each of ${counted(windows, "window")}`;
    throw new DriftpenError("invalid_input", `The table has ${counted(rows, "row")}, too few for ${needs}.`);
  }
  const edge = (index: number): number => first + Math.floor((Math.max(0, index) * (rows - first)) / windows);
  return {
    reference: { start: 0, end: first },
    windows: Array.from({ length: windows }, (_, index) => ({
      start: edge(index),
      end: edge(index + 1),
      labelled_until: edge(index + 1 - labelDelay),
    })),
  };
}

/** The stretch's rows, with only the classes that had been seen by its end. */
export function asKnown({ features, labels, weights, target }: Stream, { start, end }: Stretch): LabelledRows {
  const rows = {
    features: sliceFrame(features, start, end),
    labels: labels.subarray(start, end),
    predictions: { weights: weights?.subarray(start, end) },
  };
  if (target.task === "regression" || target.positive !== null) return { ...rows, target };
  const newest = max(labels.subarray(0, end)) ?? 0;
  return { ...rows, target: { ...target, classes: target.classes.slice(0, newest + 1) } };
}

/** The metric on a window, given the predictions for its rows. Null where it is undefined. */
export function scoreWindow(stream: Stream, { start, end }: Stretch, predictions: Predictions): number | null {
  const weights = stream.weights?.subarray(start, end);
  return metricValue(stream.metric, stream.target, stream.labels.subarray(start, end), { ...predictions, weights });
}
