import { fit, QUICK_EFFORT } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { lossOf } from "@/lib/core/metrics/catalogue";
import { compareOnRows } from "@/lib/core/metrics/compare";
import { metricValue } from "@/lib/core/metrics/measure";
import { type ScoredRows, sampleComplete, takeScored } from "@/lib/core/metrics/rows";
import type { Predictions } from "@/lib/core/target";
import { findBar } from "./bar";
import type { Trial } from "./evidence";
import { rehearse } from "./first-champion";
import { fitRecent } from "./fit-recent";
import type { History, Stretch } from "./history";
import { MATERIAL, shareOfLoss } from "./shortfall";
import { labelledBefore, rowsIn, sizeOf } from "./stretches";
import { chooseTraining, splitNewRows } from "./training";

/** A trial is only evidence, so its cost stays bounded however large the windows are. */
const MOST_ROWS = 20_000;
/** Of the champion's edge over guessing. A learner with less is not using what the champion uses. */
const LEAST_SKILL = 0.5;

/** Would retraining help? Fits a quick model as a retrain would, and tests it on the newest labelled rows. */
export function runTrial(history: History): Trial {
  const { metric, target, champion } = history;
  const against = champion.origin === "built_in" ? "champion" : "old_fit";
  const untried = { metric, against, before: null, after: null, gain: null, train_rows: 0, holdout_rows: 0 } as const;
  const contest = against === "champion" ? againstChampion(history) : againstOldFit(history);
  if (!contest) return { ...untried, outcome: "too_early" };

  const { holdout, before, after, train_rows } = contest;
  const comparison = compareOnRows(metric, target, holdout.labels, before, after);
  if (!comparison) return { ...untried, outcome: "too_early" };
  const { gain } = comparison;
  const helps = gain.low > 0 && shareOfLoss(metric, gain.value, comparison.champion) >= MATERIAL;
  const negative = against === "champion" || helps || canStandIn(history) ? "no_gain" : "inconclusive";
  return {
    ...untried,
    outcome: helps ? "helps" : negative,
    before: comparison.champion,
    after: comparison.challenger,
    gain,
    train_rows,
    holdout_rows: holdout.labels.filter(Number.isFinite).length,
  };
}

interface Contest {
  holdout: ScoredRows;
  before: Predictions;
  after: Predictions;
  train_rows: number;
}

function againstChampion(history: History): Contest | null {
  const split = splitNewRows(history);
  if ("refusal" in split) return null;
  const holdout = rowsIn(history, split.holdout);
  const { model, rows } = fitRecent(history, split.holdout.start, split.changedAt, QUICK_EFFORT, MOST_ROWS);
  return { holdout, before: holdout.predictions, after: predict(model, holdout.features), train_rows: rows };
}

/** Two fits by one learner differ only in their rows, so the learner's own strength or weakness cancels. */
function againstOldFit(history: History): Contest | null {
  const training = chooseTraining(history);
  if ("refusal" in training) return null;
  const holdout = rowsIn(history, training.holdout);
  const [before, after] = [oldRows(history), training.train].map((stretch) => {
    const { features, labels } = sampleOf(history, stretch);
    return predict(fit(features, labels, history.target, QUICK_EFFORT), holdout.features);
  });
  const train_rows = rowsIn(history, training.train).labels.filter(Number.isFinite).length;
  return { holdout, before, after, train_rows };
}

/** Whether the built-in learner, on the old rows, gets a fair part of the way from guessing to the champion's bar. */
function canStandIn(history: History): boolean {
  const { metric, target } = history;
  const old = { ...sampleOf(history, oldRows(history)), target };
  const [learned, guessed] = [old.features, { rows: old.features.rows, columns: [] }].map((features) => {
    const held = rehearse({ ...old, features }, QUICK_EFFORT);
    return held && metricValue(metric, target, held.labels, held.predictions);
  });
  const bar = findBar(history)?.estimate.value;
  if (learned === null || guessed === null || bar === undefined) return false;
  const edge = (value: number): number => lossOf(metric, guessed) - lossOf(metric, value);
  return edge(learned) > 0 && edge(learned) >= LEAST_SKILL * edge(bar);
}

/** The rows of the champion's own time. A reference with no labels leaves the first labelled windows. */
function oldRows(history: History): Stretch {
  const { champion, reference } = history;
  const end = Math.max(champion.trained_until, reference.end, findBar(history)?.until ?? 0);
  return labelledBefore(history, end, sizeOf(reference));
}

function sampleOf(history: History, stretch: Stretch): ScoredRows {
  const rows = rowsIn(history, stretch);
  return takeScored(rows, sampleComplete([rows.labels], MOST_ROWS));
}
