import { type Judgement, judgeChallenger } from "@/lib/core/gate/judge";
import type { GateSettings } from "@/lib/core/gate/settings";
import { fit, QUICK_EFFORT } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { lossOf } from "@/lib/core/metrics/catalogue";
import { metricValue } from "@/lib/core/metrics/measure";
import { type ScoredRows, sampleComplete, takeScored } from "@/lib/core/metrics/rows";
import { findBar } from "./bar";
import type { Trial } from "./evidence";
import { rehearse } from "./first-champion";
import { type Fitter, rememberFits } from "./fit-recent";
import { assessHealth } from "./harm";
import type { History, Stretch } from "./history";
import { findsClassAgain, isBeyondDoubt, mendsHarm } from "./mending";
import { challenge } from "./retrain";
import { MATERIAL, shareOfLoss } from "./shortfall";
import { isRetrained, labelledBefore, labelledIn, lengthOf, rowsIn, sizeOf, testWindows } from "./stretches";
import { chooseTraining, type Refusal } from "./training";

/** A trial is only evidence, so its cost stays bounded however large the windows are. */
const MOST_ROWS = 20_000;
const MOST_ROWS_PER_ERA = MOST_ROWS / 4;
/** Of the champion's edge over guessing. A learner with less is not using what the champion uses. */
const LEAST_SKILL = 0.5;
/** In units of one window's loss: what a retrain must be worth, over as many windows as the last one has served. */
const WORTH_OF_PAGE = 0.5;
/** Of the reference's size: harm on fewer rows than this may be one bad spell. */
const SPELL = 0.15;

/** Would retraining help? Rehearses a retrain, gate and all, and throws the model away. */
export function runTrial(history: History, gate: GateSettings = {}, fitter: Fitter = rememberFits()): Trial {
  const { metric, champion } = history;
  const against = champion.origin === "built_in" ? "champion" : "old_fit";
  const bounded: Fitter = (rows, end, onset) => fitter(rows, end, onset, MOST_ROWS_PER_ERA);
  const tried = against === "champion" ? challenge(history, gate, bounded) : againstOldFit(history);
  if ("refusal" in tried || !tried.judgement.gain) {
    return {
      metric,
      against,
      outcome: "too_early",
      before: null,
      after: null,
      gain: null,
      train_rows: 0,
      holdout_rows: 0,
    };
  }
  const { decision, gain, champion: old, challenger } = tried.judgement;
  const [before, after] = [old, challenger].map(({ metrics }) => metrics[metric]?.value ?? 0);
  const figures = {
    metric,
    against,
    before,
    after,
    gain,
    train_rows: tried.rows,
    holdout_rows: challenger.rows,
  } as const;
  const worthwhile = shareOfLoss(metric, gain.value, before) >= leastWorthwhile(history);
  if (worthwhile && decision !== "reject" && !missesHarm(history, figures, tried.judgement))
    return { ...figures, outcome: "helps" };
  if (against === "old_fit" && !canStandIn(history)) return { ...figures, outcome: "inconclusive" };
  return { ...figures, outcome: worthwhile ? "promising" : "no_gain" };
}

/** As a share of the loss. A model that was retrained lately waits for a larger gain, which spaces its pages out. */
function leastWorthwhile(history: History): number {
  return Math.max(MATERIAL, isRetrained(history) ? WORTH_OF_PAGE / lengthOf(history, testWindows(history)) : 0);
}

function missesHarm(history: History, trial: Omit<Trial, "outcome">, judgement: Judgement): boolean {
  const { harm } = assessHealth(history);
  if (!harm) return false;
  if (harm.lost_class && !findsClassAgain(judgement, harm.lost_class) && !isBeyondDoubt(trial)) return true;
  // A short spell that retraining barely mends, such as a hard weekend, is likelier to pass than to last.
  return harm.rows < SPELL * sizeOf(history.reference) && !mendsHarm(trial, harm);
}

/** Two fits by one learner differ only in their rows, so the learner's own strength or weakness cancels. */
function againstOldFit(history: History): { judgement: Judgement; rows: number } | Refusal {
  const training = chooseTraining(history);
  if ("refusal" in training) return training;
  const { metric, target } = history;
  const holdout = rowsIn(history, training.holdout);
  const [champion, challenger] = [oldRows(history), training.train].map((stretch) => {
    const { features, labels } = sampleOf(history, stretch);
    return predict(fit(features, labels, target, QUICK_EFFORT), holdout.features);
  });
  const judgement = judgeChallenger({ metric, target, labels: holdout.labels, champion, challenger });
  return { judgement, rows: labelledIn(history, training.train).length };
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
