// What is stored of labelled windows. Every verdict is read from these, so the past never slides out of sight.
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { lossOf } from "@/lib/core/metrics/catalogue";
import { compareNet, compareOnRows } from "@/lib/core/metrics/compare";
import { errorOf } from "@/lib/core/metrics/jackknife";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { measure } from "@/lib/core/metrics/measure";
import type { Estimate, Metric, Performance } from "@/lib/core/metrics/performance";
import { judgedRows } from "@/lib/core/metrics/rows";
import { canStandIn, firstExpected, ownRows } from "./expected";
import { fitRecent, STANDBY } from "./fit-recent";
import type { History, Stretch } from "./history";
import { type Inheritance, keyOf, measureParts, type Part, type PartTerms } from "./parts";
import { LEAST_HARM, PRICE } from "./rules";
import { isSurelyWorse, shortfallOf } from "./shortfall";
import type { Compared } from "./side-by-side";
import { cutInto, firstTestRow, rowsIn, sizeOf, trueRows } from "./stretches";
import { adviseThreshold, type ThresholdAdvice } from "./threshold";
import { isTrainable, PERIODS_READ, type WindowFacts } from "./windows";

/** How much lower another model's loss was than the champion's, in the metric's units. */
interface Saving {
  value: number;
  error: number;
}

export interface Summary {
  /** The first and the last of its windows. */
  from_check_id: number;
  check_id: number;
  rows: number;
  labelled: number;
  /** Its length, in periods. */
  weight: number;
  measured_in: Metric;
  /** The champion's. Null where only `precision` is comparable. */
  metric: Estimate | null;
  /** Where only one predicted class has labels. */
  precision?: Estimate & { name: string };
  /** Only some kinds of row have labels, so `metric` says nothing of the others. */
  is_selective: boolean;
  faulty: string[];
  classes: { name: string; rows: number; hits: number }[];
  /** A standby's, on each of equal steps through the rows. None where the rows may not be trained on. */
  savings: Saving[];
  /** The built-in learner cannot do with these inputs what the user's model does. */
  lacks_standby?: boolean;
  /** The last champion's, soon after a promotion. */
  predecessor?: Saving;
  /** Only the newest summaries are read with theirs. */
  parts?: Part[];
  advice?: ThresholdAdvice;
  /** The versions that scored rows beside the champion. */
  others?: Compared[];
  /** Where these rows bear another version's name than those before them. */
  version_change?: { from: string; to: string };
}

export interface Assignment extends PartTerms {
  judged: WindowFacts[];
  /** The champion's metric in its last summary. */
  previous: Estimate | null;
  /** Soon after a promotion: the last champion, or where it cannot be run, its metric on the last rows it served. */
  predecessor: BoostedModel | Estimate | null;
}

/** A sudden change is taken in this many steps, so that a standby can learn it within its own window. */
const STEPS = 4;

/** Null while the judged windows have too few labels. `expected` is new, for a champion that had none. */
export function summarise(
  history: History,
  { judged, previous, predecessor, ...terms }: Assignment,
): { summary: Summary; expected: Performance | null } | null {
  const { metric, target, champion } = history;
  const last = judged[judged.length - 1];
  const first = history.windows.find(({ id }) => id === judged[0].id);
  const end = history.labels.length;
  const stretch = { start: Math.min(end, Math.max(first?.start ?? end, firstTestRow(history))), end };
  const rows = rowsIn(history, stretch);
  if (!canJudge(history, stretch)) return null;
  const performance = measure(target, rows.labels, rows.predictions);
  const own = performance.metrics[metric];
  const maySetLevel = !champion.expected?.metrics[metric] && isTrainable(last) && last.faulty.length === 0;
  const expected = maySetLevel
    ? chooseExpected(metric, firstExpected(history, stretch, performance), terms.inherited)
    : null;
  const usual = expected ?? champion.expected;
  const level = usual?.metrics[metric];
  if (!own || !usual || !level) return null;

  const is_selective = last.labels.state === "selective" || last.labels.state === "provisional";
  const precision = precisionOf(history, stretch, last.labels.whole_class);
  const isWorse = isSurelyWorse(metric, own, level);
  const isSound = isTrainable(last) && !isWorse && !is_selective && last.faulty.length === 0;
  const parts = measureParts(history, stretch, terms, { expected: usual, isSound });
  const isSudden =
    (isWorse && (!previous || isSurelyWorse(metric, own, previous))) || hasSegmentFallen(history, parts, terms.earlier);
  // Beside guessing, all of its error is worth less than a page. What is left is rounding, which any refit changes.
  const isExact = !isWorse && Math.sqrt(1 - (performance.metrics.r2?.value ?? 0)) < PRICE;
  // The first built-in champion has only large trees. Where little can be learnt, small ones win with nothing changed.
  // A loss that has risen says that something did change, even before that is sure.
  const mayOverfit = terms.is_reference_fair && shortfallOf(metric, own, level, 0).share <= LEAST_HARM;
  const count = trueRows(history, stretch);
  const summary: Summary = {
    from_check_id: judged[0].id,
    check_id: last.id,
    rows: count,
    labelled: Math.round((count * performance.rows) / sizeOf(stretch)),
    weight: count / history.period,
    measured_in: metric,
    metric: precision ? null : own,
    precision,
    is_selective,
    faulty: last.faulty,
    classes: (is_selective ? [] : performance.classes).map(({ name, rows, recall }) => ({
      name,
      rows,
      hits: Math.round(rows * (recall ?? 0)),
    })),
    savings:
      isTrainable(last) && !isExact
        ? compareStandby(history, stretch, { isSudden, mayOverfit, level, without: last.faulty })
        : [],
    lacks_standby: champion.origin === "user" && isWorse ? !canStandIn(history, stretch, level) : undefined,
    predecessor: comparePredecessor(history, stretch, own, predecessor),
    parts,
    advice:
      (champion.origin === "user" &&
        !is_selective &&
        adviseThreshold(target, rows, performance.metrics, usual.metrics)) ||
      undefined,
    version_change: findVersionChange(history, judged[0].id),
  };
  return { summary, expected };
}

/** A version that came untested must do no worse than the one it replaced, or a bad one would set its own level. */
function chooseExpected(metric: Metric, own: Performance | null, inherited?: Inheritance): Performance | null {
  const [now, was] = [own?.metrics[metric], inherited?.expected.metrics[metric]];
  if (!inherited || !was || inherited.was_harmed) return own;
  return !now || isSurelyWorse(metric, now, was) ? inherited.expected : own;
}

/** Whether a declared segment is surely worse both than expected and than it just was. */
function hasSegmentFallen({ metric, segments }: History, parts: Part[], earlier: Part[]): boolean {
  return parts.some(({ now, level, ...part }) => {
    const isDeclared = part.metric === metric && segments.some(({ name }) => name === part.segment?.column);
    if (!isDeclared || !now || !level || !isSurelyWorse(metric, now, level)) return false;
    const before = earlier.find((each) => keyOf(each) === keyOf(part))?.now;
    return !before || isSurelyWorse(metric, now, before);
  });
}

function findVersionChange({ reference, windows, champion }: History, firstId: number): Summary["version_change"] {
  // A promoted champion's name is expected to differ from its predecessor's.
  const earlier = [reference, ...windows.filter(({ id }) => id < firstId)];
  const served = earlier.filter(({ end }) => end > champion.serving_since || champion.serving_since === reference.end);
  const [from, to] = [served.at(-1)?.version, windows.at(-1)?.version];
  return from && to && from !== to ? { from, to } : undefined;
}

/** A window of one class is enough for accuracy, however rare the other is. */
function canJudge({ metric, target, ...history }: History, stretch: Stretch): boolean {
  const { labels, predictions } = rowsIn(history, stretch);
  return hasEnoughLabels(metric === "accuracy" ? { task: "regression" } : target, judgedRows(labels, predictions)[0]);
}

function precisionOf(history: History, stretch: Stretch, name?: string): Summary["precision"] {
  const { target } = history;
  if (name === undefined || target.task === "regression") return undefined;
  const { labels, predictions } = rowsIn(history, stretch);
  const index = target.classes.indexOf(name);
  const ofClass = labels.map((label, row) => (predictions.predicted[row] === index ? label : Number.NaN));
  const { accuracy } = measure(target, ofClass, predictions).metrics;
  return accuracy && { ...accuracy, name };
}

/**
 * Scores each step with a standby that was fitted on the rows before it. A standby may win for other reasons than being
 * fresh: it is another kind of model, its small trees fit less noise, or the champion is fed a faulty column. So it
 * must also beat a twin, which is a fit like itself on the champion's own rows.
 */
function compareStandby(
  history: History,
  stretch: Stretch,
  {
    isSudden,
    mayOverfit,
    level,
    without,
  }: { isSudden: boolean; mayOverfit: boolean; level: Estimate; without: string[] },
): Saving[] {
  const { metric, target, champion } = history;
  const fitUntil = (end: number, onset = 0, reach = PERIODS_READ * history.period): BoostedModel =>
    fitRecent(history, STANDBY, { end, onset, reach, without }).model;
  if (!hasEnoughLabels(target, history.labels.subarray(0, stretch.start))) return [];
  const fine = cutInto(stretch, STEPS);
  const steps = isSudden && fine.every((step) => canJudge(history, step)) ? fine : [stretch];
  const isUnlike = champion.origin === "user" || without.length > 0;
  let twin: BoostedModel | undefined;

  return steps.map((step) => {
    const { features, labels, predictions } = rowsIn(history, step);
    const standby = predict(fitUntil(step.start, step.start > stretch.start ? stretch.start : 0), features);
    const direct = compareNet(metric, target, labels, predictions, standby);
    if (!direct) return { value: 0, error: 0 };
    if (!isUnlike && !(mayOverfit && direct.gain.value > 0))
      return { value: direct.gain.value, error: errorOf(direct.gain) };
    twin ??= fitUntil(ownRows(history, stretch).end, 0, champion.training_rows);
    const fresh = compareNet(metric, target, labels, predict(twin, features, predictions.weights), standby);
    if (!fresh) return { value: 0, error: 0 };
    // The real challenger may beat this standby, but is not counted on to beat the expected level.
    const excess = lossOf(metric, direct.champion) - lossOf(metric, level.value);
    const most = isUnlike ? Math.max(direct.gain.value, excess) : direct.gain.value;
    return { value: Math.min(fresh.gain.value, most), error: errorOf(fresh.gain) };
  });
}

function comparePredecessor(
  history: History,
  stretch: Stretch,
  own: Estimate,
  predecessor: Assignment["predecessor"],
): Saving | undefined {
  const { metric, target } = history;
  if (!predecessor) return undefined;
  if ("value" in predecessor) {
    const value = lossOf(metric, own.value) - lossOf(metric, predecessor.value);
    return { value, error: Math.hypot(errorOf(own), errorOf(predecessor)) };
  }
  const { features, labels, predictions } = rowsIn(history, stretch);
  const gain = compareOnRows(metric, target, labels, predictions, predict(predecessor, features))?.gain;
  return gain && { value: gain.value, error: errorOf(gain) };
}
