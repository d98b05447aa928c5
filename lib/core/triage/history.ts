import type { CategoricalColumn, Frame } from "@/lib/core/frame";
import type { Metric, Performance } from "@/lib/core/metrics/performance";
import type { Labels, Predictions, Target } from "@/lib/core/target";

/** Rows `start` to `end - 1` of a history. */
export interface Stretch {
  start: number;
  end: number;
}

/** A stretch that may be a sample: each of its rows then stands for `stride` rows. */
interface Sampled extends Stretch {
  stride: number;
  /** The name of the version whose output is judged, where the rows log one. */
  version?: string | null;
}

export interface Window extends Sampled {
  /** The check's id on the server, and the window's index in a backtest. */
  id: number;
  /** Features with a fault in this window. No fit learns from them here. */
  faulty: string[];
  /** When its rows began to arrive, which dates them where the model has no time column. A backtest has none. */
  began_at?: string | null;
}

export interface Champion {
  origin: "built_in" | "user";
  /** It was trained on no row from here on. */
  trained_until: number;
  /** How many rows the user's model was trained on, where that is known. */
  training_rows?: number;
  /** It has scored every row from here on. */
  serving_since: number;
  /** How it does on rows that it was not trained on. Null until that is known. */
  expected: Performance | null;
}

/**
 * Some of a model's rows, oldest first: the first reference, then windows. A window whose labels may not be used has
 * none here. The server and the backtest both build one, and hand it to the same code.
 */
export interface History {
  target: Target;
  metric: Metric;
  features: Frame;
  /** The columns whose values the user has asked to have watched. */
  segments: CategoricalColumn[];
  labels: Labels;
  /** The built-in champion's, on every row; or the logged ones, by whichever version scored each row. */
  predictions: Predictions;
  /** Milliseconds since 1970, where the model has a time column. */
  times: Float64Array | null;
  reference: Sampled;
  windows: Window[];
  /** How many rows now come in a period. */
  period: number;
  champion: Champion;
}
