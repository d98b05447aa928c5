import { type Judgement, judgeChallenger } from "@/lib/core/gate/judge";
import { type GateSettings, segmentRows } from "@/lib/core/gate/settings";
import { FULL_EFFORT } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { fitRecent } from "./fit-recent";
import type { History } from "./history";
import { rowsIn } from "./stretches";
import { type Refusal, splitNewRows, type Training } from "./training";

export interface Retrained extends Training {
  /** Unless the gate rejected it, this is the challenger refitted through the end of the holdout. */
  model: BoostedModel;
  /** The rows that `model` was fitted on. */
  rows: number;
  judgement: Judgement;
}

/** Trains a challenger with the built-in learner, and puts it before the gate. */
export function retrainBuiltIn(history: History, gate: GateSettings = {}): Retrained | Refusal {
  const split = splitNewRows(history);
  if ("refusal" in split) return split;
  const { holdout, changedAt } = split;
  const challenger = fitRecent(history, holdout.start, changedAt, FULL_EFFORT);
  const { features, labels, predictions } = rowsIn(history, holdout);
  const judgement = judgeChallenger({
    metric: history.metric,
    target: history.target,
    labels,
    champion: predictions,
    challenger: predict(challenger.model, features),
    segments: segmentRows(features, gate.segments),
    tolerances: gate.tolerances,
  });
  const final = judgement.decision === "reject" ? challenger : fitRecent(history, holdout.end, changedAt, FULL_EFFORT);
  return { train: { start: 0, end: holdout.start }, holdout, ...final, judgement };
}
