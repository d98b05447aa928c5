import type { Labels, Predictions, Target } from "@/lib/core/target";
import { confusionReaders, tallyConfusion } from "./confusion";
import { type Reader, type Resampled, resampler, type Tally } from "./jackknife";
import type { Metric } from "./performance";
import { readCalibrationError, readLogLoss, tallyProbabilities } from "./probability";
import { RANKING_READERS, rankMarks, sortScores, tallyRanks, tallyRanksAt } from "./ranking";
import { RESIDUAL_READERS, tallyResiduals } from "./residuals";

/** One model's metrics on rows that all have a label and a prediction. Each pass is made when first needed. */
export interface Scorecard {
  value(metric: Metric): number | null;
  resampled(metric: Metric): Resampled;
  /** For a classifier, any reading of its confusion counts. */
  confusion(read: Reader): Resampled;
}

/** Metrics that are read from the same tally. */
interface Family {
  readers: Partial<Record<Metric, Reader>>;
  value: (read: Reader) => number | null;
  resample: (read: Reader) => Resampled;
}

const UNDEFINED: Resampled = { value: null, without: [] };

export function scorecard(target: Target, labels: Labels, predictions: Predictions): Scorecard {
  const families = familiesOf(target, labels, predictions);
  const using = <T>(metric: Metric, use: (family: Family, read: Reader) => T): T | null => {
    const family = families.find(({ readers }) => metric in readers);
    const read = family?.readers[metric];
    return family && read ? use(family, read) : null;
  };
  return {
    value: (metric) => using(metric, (family, read) => family.value(read)),
    resampled: (metric) => using(metric, (family, read) => family.resample(read)) ?? UNDEFINED,
    confusion: (read) => (target.task === "classification" ? families[0].resample(read) : UNDEFINED),
  };
}

function familiesOf(target: Target, labels: Labels, { predicted, scores }: Predictions): Family[] {
  if (target.task === "regression") {
    return [summed(RESIDUAL_READERS, [labels, predicted], (y, p) => tallyResiduals(labels[0], y, p))];
  }
  const { classes, positive } = target;
  const confusion = summed(confusionReaders(classes.length, positive), [labels, predicted], (y, p) =>
    tallyConfusion(classes.length, y, p),
  );
  if (!scores) return [confusion];
  const probability = summed(
    { calibration_error: readCalibrationError, ...(positive !== null && { log_loss: readLogLoss }) },
    [labels, predicted, scores],
    (y, p, s) => tallyProbabilities(positive, y, p, s),
  );
  return positive === null ? [confusion, probability] : [confusion, probability, ranked(positive, labels, scores)];
}

function summed(
  readers: Family["readers"],
  columns: Float64Array[],
  tally: (...block: Float64Array[]) => Tally,
): Family {
  const blocks = once(() =>
    resampler(columns[0].length, (start, end) => tally(...columns.map((column) => column.subarray(start, end)))),
  );
  return { readers, value: (read) => blocks()(read).value, resample: (read) => blocks()(read) };
}

function ranked(positive: number, labels: Labels, scores: Float64Array): Family {
  const sorted = once(() => sortScores(positive, labels, scores));
  const exact = once(() => tallyRanks(...sorted()));
  const marks = once(() => rankMarks(sorted()[0]));
  const coarse = summed(RANKING_READERS, [labels, scores], (y, s) => tallyRanksAt(marks(), positive, y, s));
  return {
    readers: RANKING_READERS,
    value: (read) => read(exact()),
    resample: (read) => ({ ...coarse.resample(read), value: read(exact()) }),
  };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
