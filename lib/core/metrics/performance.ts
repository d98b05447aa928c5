export const METRICS = [
  "accuracy",
  "precision",
  "recall",
  "f1",
  "auc",
  "average_precision",
  "log_loss",
  "calibration_error",
  "mae",
  "rmse",
  "r2",
] as const;
export type Metric = (typeof METRICS)[number];

/** Those that a model can be judged by. */
export const PRIMARY_METRICS = ["accuracy", "auc", "average_precision", "f1", "mae", "rmse"] as const;
export type PrimaryMetric = (typeof PRIMARY_METRICS)[number];

/** A value with its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export interface ClassScores {
  name: string;
  /** Labelled rows of this class. */
  rows: number;
  precision: number | null;
  recall: number | null;
  f1: number | null;
}

/** How a model did on labelled rows. A metric that is undefined on them is left out. */
export interface Performance {
  rows: number;
  metrics: Partial<Record<Metric, Estimate>>;
  classes: ClassScores[];
}
