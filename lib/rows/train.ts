import { type Judgement, judgeChallenger } from "@/lib/core/gate/judge";
import { type GateSettings, guardedSegments } from "@/lib/core/gate/settings";
import type { Metric } from "@/lib/core/metrics/performance";
import { takeScored } from "@/lib/core/metrics/rows";
import type { Target } from "@/lib/core/target";
import type { History, Stretch } from "@/lib/core/triage/history";
import { retrainBuiltIn } from "@/lib/core/triage/retrain";
import { labelledIn, sizeOf } from "@/lib/core/triage/stretches";
import { chooseTraining, type Onsets, type Refusal } from "@/lib/core/triage/training";
import { ENOUGH_ROWS, recentWindows } from "@/lib/core/versions/recent-windows";
import type { Trainer } from "@/lib/platform/trainers/settings";
import { exportMeta, exportRows } from "./export-rows";
import { loadHistory } from "./load-history";
import type { HistoryPlan } from "./plan";
import { readPredictions } from "./read-predictions";
import { restateHoldout } from "./restate-holdout";

// The heavy parts of a retrain. Each is a task for a compute thread.

/** What the gate made of a challenger. */
export interface Judged {
  metric: Metric;
  judgement: Judgement;
  training_rows: number;
  trained_through_check: number | null;
  /** All the checks whose rows were read. */
  window_ids: number[];
  /** The sound checks whose rows it was proved on, oldest first. They become its reference. */
  check_ids: number[];
}

interface Terms {
  plan: HistoryPlan;
  gate: GateSettings;
}

function checksOf(
  { windows }: History,
  holdout: Stretch,
): Pick<Judged, "trained_through_check" | "window_ids" | "check_ids"> {
  const last = windows.findLast(({ start }) => start < holdout.end);
  return {
    trained_through_check: last?.id ?? null,
    window_ids: windows.map(({ id }) => id),
    check_ids: recentWindows(windows, holdout),
  };
}

export async function tryLearner({
  plan,
  gate,
  onsets,
}: Terms & { onsets: Onsets }): Promise<(Judged & { json: string }) | Refusal> {
  const history = await loadHistory(plan);
  const retrained = retrainBuiltIn(history, onsets, gate);
  if ("refusal" in retrained) return retrained;
  const { judgement, rows, holdout, model } = retrained;
  return {
    metric: history.metric,
    judgement,
    training_rows: rows,
    ...checksOf(history, holdout),
    json: JSON.stringify(model),
  };
}

interface Handout extends Pick<Trainer, "format"> {
  plan: HistoryPlan;
  onsets: Onsets;
  train: string;
  holdout: string;
  train_meta: string | null;
  holdout_meta: string | null;
}

interface Handed {
  holdout: Stretch;
  training_rows: number;
  /** With any class that the reference lacked. */
  target: Target;
}

/** Writes a trainer's files. The holdout's labels are in none of them. */
export async function handOutRows(handout: Handout): Promise<Handed | Refusal> {
  const { plan, format } = handout;
  const history = await loadHistory(plan);
  const training = chooseTraining(history, handout.onsets);
  if ("refusal" in training) return training;
  const { train, holdout } = training;
  const [trained, held] = [train, holdout].map((stretch) => ({ plan, format, stretch }));
  const training_rows = await exportRows({ ...trained, withLabel: true, destination: handout.train });
  await exportRows({ ...held, withLabel: false, destination: handout.holdout });
  if (handout.train_meta) await exportMeta({ ...trained, destination: handout.train_meta });
  if (handout.holdout_meta) await exportMeta({ ...held, destination: handout.holdout_meta });
  return { holdout, training_rows, target: history.target };
}

interface Answers extends Terms {
  holdout: Stretch;
  predictions: string;
  /** The one that the trainer chose, and the model's own. */
  threshold: number | null;
  usual_threshold: number | null;
  /** Where to write the holdout with the challenger's outputs, if it is fit to be a reference. */
  restated: string;
}

/** Labels come for some kinds of row sooner than for others, so a part of the holdout would not stand for the whole. */
const LEAST_LABELLED_SHARE = 0.95;

/** Scores a trainer's predictions against the labels that it never saw. */
export async function judgePredictions(
  request: Answers,
): Promise<Omit<Judged, "training_rows"> & { is_restated: boolean }> {
  const { plan, gate, holdout } = request;
  const history = await loadHistory(plan);
  const { metric, target } = history;
  const held = labelledIn(history, holdout);
  const { labels, predictions: champion } = takeScored(history, held);
  const { threshold, usual_threshold } = request;
  const actsAt = plan.roles.prediction ? null : (threshold ?? usual_threshold);
  const challenger = await readPredictions(request.predictions, target, champion, { threshold, actsAt });
  const segments = guardedSegments(history, held, gate);
  const { tolerances } = gate;
  const judgement = judgeChallenger({ metric, target, labels, champion, challenger, segments, tolerances });
  const isWhole = labels.length >= Math.max(ENOUGH_ROWS, LEAST_LABELLED_SHARE * sizeOf(holdout));
  // Only a prediction and a score are restated. Other outputs wait for the version's own first rows.
  const is_restated = isWhole && !plan.roles.probabilities;
  if (is_restated) await restateHoldout({ plan, target, holdout, challenger, destination: request.restated });
  return { metric, judgement, is_restated, ...checksOf(history, holdout) };
}
