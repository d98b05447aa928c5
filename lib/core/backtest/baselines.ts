import { type Column, type Frame, sliceFrame, takeRows, takeValues } from "@/lib/core/frame";
import { FULL_EFFORT, fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { completeRows, slicePredictions } from "@/lib/core/metrics/rows";
import { categoryBins } from "@/lib/core/statistics/bins";
import { numericBins } from "@/lib/core/statistics/bounded-bins";
import { psi } from "@/lib/core/statistics/divergences";
import { ranksOfValues } from "@/lib/core/statistics/ranks";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { Predictions } from "@/lib/core/target";
import type { Stretch } from "@/lib/core/triage/history";
import { asKnown, type Stream, scoreWindow, type Timeline } from "./stream";

export interface Step {
  value: number | null;
  paged: boolean;
  promoted: boolean;
}

export type Baseline = "never" | "every_window" | "psi_rule";

/** What the simple policies did in one window, and the model that a refit at its end gave, once there is one. */
export type BaselineSteps = Record<Baseline, Step> & { refitted: BoostedModel | null };

interface Fitted {
  /** Null for the first champion. */
  model: BoostedModel | null;
  features: Frame;
  /** Its last training row. */
  newest: number;
}

const PSI_ALARM = 0.2;

/** Three simple policies, a window at a time. A refit takes the latest labelled rows, and passes no gate. */
export function* baselinePaths(stream: Stream, timeline: Timeline, first: Predictions): Generator<BaselineSteps> {
  const original = firstFit(stream, timeline);
  let [eager, alarmed] = [original, original];

  for (const window of timeline.windows) {
    const features = sliceFrame(stream.features, window.start, window.end);
    const score = ({ model }: Fitted): number | null => scoreOf(stream, window, model ?? first);
    const [never, everyWindow] = [score(original), score(eager)];
    const psiRule = alarmed === eager ? everyWindow : score(alarmed);
    const alarm = features.columns.some((column, index) => psiOf(alarmed.features.columns[index], column) > PSI_ALARM);

    const before = eager;
    eager = refit(stream, timeline, window.labelled_until, eager);
    const answered = alarm && alarmed !== eager;
    if (answered) alarmed = eager;
    yield {
      never: { value: never, paged: false, promoted: false },
      every_window: { value: everyWindow, paged: eager !== before, promoted: eager !== before },
      psi_rule: { value: psiRule, paged: alarm, promoted: answered },
      refitted: eager.model,
    };
  }
}

/** So many refits, evenly spaced over the windows that have labels when they close. */
export function* timetablePath(
  stream: Stream,
  timeline: Timeline,
  first: Predictions,
  refits: number,
  baselines: BaselineSteps[],
): Generator<Step> {
  const { windows, reference } = timeline;
  const idle = windows.filter(({ labelled_until }) => labelled_until <= reference.end).length;
  const stage = (done: number): number =>
    Math.floor((Math.max(0, done - idle) * (refits + 1)) / (windows.length - idle));
  let fitted: BoostedModel | null = null;
  for (const [index, window] of windows.entries()) {
    const value = scoreOf(stream, window, fitted ?? first);
    const before: BoostedModel | null = fitted;
    const paged = stage(index + 1) > stage(index) && stage(index) < refits;
    if (paged) fitted = baselines[index].refitted;
    yield { value, paged, promoted: fitted !== before };
  }
}

function scoreOf(stream: Stream, window: Stretch, scorer: BoostedModel | Predictions): number | null {
  const { start, end } = window;
  const predictions =
    "trees" in scorer ? predict(scorer, sliceFrame(stream.features, start, end)) : slicePredictions(scorer, start, end);
  return scoreWindow(stream, window, predictions);
}

function firstFit({ features, labels }: Stream, { reference }: Timeline): Fitted {
  return {
    model: null,
    features: sliceFrame(features, 0, reference.end),
    newest: completeRows([labels.subarray(0, reference.end)]).at(-1) ?? 0,
  };
}

/** Gives `last` where no labels have come since it. */
function refit(stream: Stream, { reference }: Timeline, labelledUntil: number, last: Fitted): Fitted {
  const rows = completeRows([stream.labels.subarray(0, labelledUntil)]).slice(-reference.end);
  const newest = rows[rows.length - 1];
  if (!(newest > last.newest)) return last;
  const { target } = asKnown(stream, { start: 0, end: newest + 1 });
  const features = takeRows(stream.features, rows);
  const model = fit(
    features,
    takeValues(stream.labels, rows),
    target,
    FULL_EFFORT,
    stream.weights && takeValues(stream.weights, rows),
  );
  return { model, features, newest };
}

/** NaN where either side has no value. */
function psiOf(reference: Column, current: Column): number {
  if (reference.kind === "numeric" && current.kind === "numeric") {
    const [before, after] = [sortedFinite(reference.values), sortedFinite(current.values)];
    return before.length > 0 && after.length > 0
      ? psi(numericBins(ranksOfValues(before), ranksOfValues(after)))
      : Number.NaN;
  }
  return psi(categoryBins(countLevels(reference), countLevels(current)));
}

function countLevels(column: Column): Map<string, number> {
  const counts = new Map<string, number>();
  if (column.kind === "numeric") return counts;
  for (const code of column.codes)
    if (code >= 0) counts.set(column.levels[code], (counts.get(column.levels[code]) ?? 0) + 1);
  return counts;
}
