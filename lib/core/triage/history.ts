import type { Frame } from "@/lib/core/frame";
import type { Performance, PrimaryMetric } from "@/lib/core/metrics/performance";
import type { Labels, Predictions, Target } from "@/lib/core/target";

/** Rows `start` to `end - 1` of a history. */
export interface Stretch {
  start: number;
  end: number;
}

export interface Window extends Stretch {
  /** The check's id on the server, and the window's index in a backtest. */
  id: number;
  /** The rows of a broken window, and of one that is not yet mature, have no labels here. */
  state: "mature" | "provisional" | "broken";
  /** When its rows began to arrive, which dates them where the model has no time column. A backtest has none. */
  began_at?: string | null;
}

export interface Champion {
  origin: "built_in" | "user";
  /** It was trained on no row from here on. */
  trained_until: number;
  /** It has scored every row from here on. */
  serving_since: number;
  /** How it did on rows that it was not trained on, when it became champion. Null if that is not known. */
  bar: Performance | null;
}

/**
 * All that a decision may see: the first reference, then each window up to the one being judged, oldest first.
 * The server and the backtest both build one, and hand it to the same code.
 */
export interface History {
  target: Target;
  metric: PrimaryMetric;
  features: Frame;
  labels: Labels;
  /** The built-in champion's, on every row; or the logged ones, by whichever version scored each row. */
  predictions: Predictions;
  /** Milliseconds since 1970, where the model has a time column. */
  times: Float64Array | null;
  reference: Stretch;
  windows: Window[];
  champion: Champion;
}
