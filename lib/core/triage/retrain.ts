import { range } from "d3-array";
import { sliceFrame } from "@/lib/core/frame";
import { type Judgement, judgeChallenger } from "@/lib/core/gate/judge";
import { type GateSettings, guardedSegments } from "@/lib/core/gate/settings";
import { predict } from "@/lib/core/learner/predict";
import { joinPredictions } from "@/lib/core/metrics/rows";
import type { Predictions } from "@/lib/core/target";
import { CHALLENGER, fitRecent, type RecentFit } from "./fit-recent";
import type { History, Stretch } from "./history";
import { cutInto, rowsIn } from "./stretches";
import { holdOut, newRows, type Onsets, type Refusal, rowAt, tooFewLabels } from "./training";

export interface Retrained extends RecentFit {
  judgement: Judgement;
  holdout: Stretch;
}

const STEPS = 3;

/**
 * Trains a challenger with the built-in learner, and puts it before the gate on the rows where the ledger filled; or,
 * if it is empty, on the newer half of those that the champion has not seen. A winner is refitted through them.
 */
export function retrainBuiltIn(history: History, onsets: Onsets, gate: GateSettings = {}): Retrained | Refusal {
  const { metric, target, windows, period } = history;
  const rows = newRows(history);
  const { saving } = onsets;
  const from = saving && rowAt(history, saving.check_id, saving.offset);
  const wanted = from === null ? Math.min(rows.length / 2, period) : rows.filter((row) => row >= from).length;
  const holdout = holdOut(history, rows, wanted);
  if (!holdout) return tooFewLabels(rows);

  const onset = rowAt(history, onsets.harm);
  const without = windows.at(-1)?.faulty;
  const fitUntil = (end: number): RecentFit =>
    fitRecent(history, CHALLENGER, { end, onset: onset < end ? onset : 0, isBreak: onsets.is_break, without });
  const steps = cutInto(holdout, STEPS).map((step) => ({ ...step, ...fitUntil(step.start) }));
  const { labels, predictions } = rowsIn(history, holdout);
  const judgement = judgeChallenger({
    metric,
    target,
    labels,
    champion: predictions,
    challenger: walkForward(history, steps),
    segments: guardedSegments(history, range(holdout.start, holdout.end), gate),
    tolerances: gate.tolerances,
  });
  const { model, rows: fitted } = judgement.decision === "reject" ? steps[0] : fitUntil(holdout.end);
  return { model, rows: fitted, judgement, holdout };
}

/** Each step is predicted by a fit on the rows before it, so the challenger is tested as fresh as it would be deployed. */
function walkForward({ features }: History, steps: (Stretch & RecentFit)[]): Predictions {
  return joinPredictions(steps.map(({ start, end, model }) => predict(model, sliceFrame(features, start, end))));
}
