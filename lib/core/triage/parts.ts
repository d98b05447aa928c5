// What an average hides: the metric on each segment, a classifier's decisions, and whatever a user's rule names.
import { deviation, range, sum } from "d3-array";
import { type CategoricalColumn, takeValues } from "@/lib/core/frame";
import { QUICK_EFFORT } from "@/lib/core/learner/fit";
import { lossOf, rangeOf } from "@/lib/core/metrics/catalogue";
import { classReaders, readAll } from "@/lib/core/metrics/confusion";
import { around, errorOf, standardError, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import { atLeastWilson } from "@/lib/core/metrics/measure";
import type { Estimate, Metric, Performance } from "@/lib/core/metrics/performance";
import { sampleComplete, takePredictions, takeScored } from "@/lib/core/metrics/rows";
import { type Scorecard, scorecard } from "@/lib/core/metrics/scorecard";
import { isOfCalls, type RuleMetric, type Segment, SHARE_FLAGGED } from "@/lib/core/models/user-rules";
import type { Labels, Predictions, Target } from "@/lib/core/target";
import { rehearse } from "./expected";
import type { History, Stretch } from "./history";
import { type Entry, meanOf } from "./ledger";
import { easedBy, isShare, isSurelyWorse, shortfallOf } from "./shortfall";
import { trueRows } from "./stretches";

export interface Measured extends Estimate {
  rows: number;
  /** A regression's standard error by its rows' own spread, without the floor that the interval has. */
  scatter?: number;
}

/** One metric, on one segment or on all the rows. */
export interface Part {
  metric: RuleMetric;
  segment?: Segment;
  /** Null where these rows do not show it. */
  now: Measured | null;
  /** Its expected level, which each summary hands to the next until it rests on a whole period. */
  level?: Measured & { periods: number };
  /** What its ledger holds from the summaries that are no longer read with their parts. */
  carried?: PartEntry;
}

/** What a part cost in one summary, or in several together. */
export interface PartEntry extends Entry {
  /** Its standard error by the rows' own spread. */
  scatter: number;
  now: Measured;
  /** The first and the last of their checks. */
  since: number;
  through: number;
  summaries: number;
  /** In how many of them its loss had doubled. */
  doubled: number;
}

/** What a new champion is held to, of the one that it replaced. */
export interface Inheritance {
  /** On all the rows. It is handed on only if that champion kept to it. */
  expected: Performance;
  was_harmed: boolean;
  /** The declared segments that kept to theirs. */
  parts: Part[];
}

export interface PartTerms {
  /** Those of the champion's last summary. */
  earlier: Part[];
  /** What the user's rules are about. */
  ruled: Pick<Part, "metric" | "segment">[];
  /** Whether the reference shows how the champion does on new rows. */
  is_reference_fair: boolean;
  /** Only for a champion's first summary. */
  inherited?: Inheritance;
}

export const DECISION_METRICS = ["recall", "precision"] as const;

/** Only so many of the newest summaries are read with their parts. Each hands on the levels and the ledgers. */
export const SUMMARIES_WITH_PARTS = 24;

/** Beyond these, the largest segments are watched. */
const MOST_SEGMENTS = { declared: 1000, scanned: 300 };
/** Rows times scanned columns. */
const MOST_CELLS_SCANNED = 400_000;
const MOST_ROWS_REHEARSED = 20_000;

export function keyOf({ metric, segment }: Pick<Part, "metric" | "segment">): string {
  return segment ? `${metric}:${segment.column}=${segment.value}` : metric;
}

/** Some rows of a history that all have a label and a prediction. */
interface Sample {
  rows: ArrayLike<number>;
  labels: Labels;
  predictions: Predictions;
}

/** `isSound` says that the rows may set an expected level, and `expected` is the champion's on all rows. */
export function measureParts(
  history: History,
  stretch: Stretch,
  { earlier, ruled, is_reference_fair, inherited }: PartTerms,
  { expected, isSound }: { expected: Performance; isSound: boolean },
): Part[] {
  const { metric, target, segments, reference } = history;
  const usual = expected.metrics[metric];
  const columns = [...segments, ...scannedColumns(history)];
  const onSegments = (sample: Sample, some: CategoricalColumn[]): Part[] =>
    some.flatMap((column) =>
      Array.from(splitBy(column, sample, columns.length - segments.length, segments.includes(column)), (group) => ({
        metric,
        segment: { column: column.name, value: group.value },
        now: measureSmall(metric, target, group.labels, group.predictions, usual),
      })),
    );

  const levels = new Map(earlier.filter(({ level }) => level).map((part) => [keyOf(part), { ...part, now: null }]));
  const unmet = columns.filter(({ name }) => !earlier.some(({ segment }) => segment?.column === name));
  const seed = is_reference_fair && unmet.length > 0 ? referenceSample(history) : null;
  const parts = new Map<string, Part>([...inheritedLevels(metric, expected, inherited), ...levels]);
  for (const { now, ...part } of seed ? onSegments(seed, unmet) : []) {
    const periods = trueRows(history, reference) / history.period;
    if (now) parts.set(keyOf(part), { ...part, now: null, level: asLevel(now, Math.max(1, periods)) });
  }

  const sample = sampleOf(history, stretch);
  const named = [...decisionParts(target), ...ruled].map((part) => ({
    ...part,
    now: measureNamed(history, sample, part),
  }));
  for (const part of [...named, ...onSegments(sample, columns)]) {
    const { level, carried } = parts.get(keyOf(part)) ?? {};
    const periods = trueRows(history, stretch) / history.period;
    parts.set(keyOf(part), { ...part, carried, level: isSound ? learned(level, part, periods) : level });
  }
  const isNamed = new Set(named.map(keyOf));
  const sizeOf = (part: Part): number => (isNamed.has(keyOf(part)) ? Infinity : ((part.level ?? part.now)?.rows ?? 0));
  const most = named.length + MOST_SEGMENTS.scanned + (segments.length > 0 ? MOST_SEGMENTS.declared : 0);
  return [...parts.values()].sort((a, b) => sizeOf(b) - sizeOf(a) || 0).slice(0, most);
}

/** A new champion may have met a harder world, so each level is eased by as much as that on all the rows has risen. */
function inheritedLevels(metric: Metric, { metrics }: Performance, inherited?: Inheritance): [string, Part][] {
  const [now, was] = [metrics[metric], inherited?.expected.metrics[metric]];
  if (!inherited || !now || !was) return [];
  const rise = Math.max(0, shortfallOf(metric, now, was, 0).share);
  return inherited.parts.map(({ segment, level }) => [
    keyOf({ metric, segment }),
    { metric, segment, now: null, level: level && easedBy(rise, metric, level) },
  ]);
}

function decisionParts(target: Target): Pick<Part, "metric">[] {
  const isBinary = target.task === "classification" && target.positive !== null && !target.lacks_threshold;
  return isBinary ? [...DECISION_METRICS, SHARE_FLAGGED].map((metric) => ({ metric }) as Pick<Part, "metric">) : [];
}

/** The categorical features that nobody declared, those with the fewest values first. */
function scannedColumns({ features, segments }: History): CategoricalColumn[] {
  let room = MOST_SEGMENTS.scanned;
  return features.columns
    .filter((column) => column.kind === "categorical")
    .filter(({ name, levels }) => levels.length > 1 && !segments.some((segment) => segment.name === name))
    .sort((a, b) => a.levels.length - b.levels.length)
    .filter(({ levels }) => {
      room -= levels.length;
      return room >= 0;
    });
}

function sampleOf({ labels, predictions }: History, { start, end }: Stretch): Sample {
  const judged = [labels, predictions.predicted].map((values) => values.subarray(start, end));
  const rows = sampleComplete(judged, Infinity).map((row) => row + start);
  return { rows, labels: takeValues(labels, rows), predictions: takePredictions(predictions, rows) };
}

/** On its own training rows the built-in champion looks too good, so a rehearsal stands in. */
function referenceSample(history: History): Sample | null {
  const { champion, reference, target } = history;
  if (champion.origin === "user") return sampleOf(history, reference);
  const rows = sampleComplete([history.labels.subarray(0, reference.end)], MOST_ROWS_REHEARSED);
  const held = rehearse({ ...takeScored(history, rows), target }, QUICK_EFFORT);
  return held && { ...held, rows: held.rows.map((row) => rows[row]) };
}

function* splitBy(
  { codes, levels }: CategoricalColumn,
  { rows, labels, predictions }: Sample,
  scanned: number,
  isDeclared: boolean,
): Generator<{ value: string; labels: Labels; predictions: Predictions }> {
  const step = isDeclared ? 1 : Math.max(1, (rows.length * scanned) / MOST_CELLS_SCANNED);
  const groups = new Map<number, number[]>();
  for (let at = 0; at < rows.length; at += step) {
    groups.getOrInsertComputed(codes[rows[Math.floor(at)]], () => []).push(Math.floor(at));
  }
  groups.delete(-1);
  const largest = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_SEGMENTS.declared);
  for (const [code, group] of largest) {
    yield { value: levels[code], labels: takeValues(labels, group), predictions: takePredictions(predictions, group) };
  }
}

function measureNamed(history: History, sample: Sample, { metric, segment }: Omit<Part, "now">): Measured | null {
  if (!segment) return measureSmall(metric, history.target, sample.labels, sample.predictions);
  const column = history.segments.find(({ name }) => name === segment.column);
  const code = column?.levels.indexOf(segment.value) ?? -1;
  const group = code < 0 ? [] : range(sample.rows.length).filter((at) => column?.codes[sample.rows[at]] === code);
  return measureSmall(
    metric,
    history.target,
    takeValues(sample.labels, group),
    takePredictions(sample.predictions, group),
  );
}

/**
 * A metric on rows that may be very few. Their own spread then says little, so the interval is at least that of as
 * many independent trials. `usual` is the metric on all rows, since a segment's few may hold none of a rare class.
 */
export function measureSmall(
  metric: RuleMetric,
  target: Target,
  labels: Labels,
  predictions: Predictions,
  usual?: Estimate,
): Measured | null {
  const positive = target.task === "classification" ? target.positive : null;
  if (labels.length === 0 || isOfCalls(metric) || (metric === SHARE_FLAGGED && positive === null)) return null;
  const card = scorecard(target, labels, predictions);
  const isFlagged = metric === SHARE_FLAGGED;
  const resampled = isFlagged ? card.confusion(classReaders(positive ?? 0).flagged) : card.resampled(metric);
  const { value } = resampled;
  if (value === null) return null;
  const margin = T_QUANTILE * (standardError(resampled) ?? 0);
  const trials = target.task === "regression" ? labels.length : trialsOf(metric, card, positive);
  if (isFlagged || isShare(metric)) {
    return rounded({ ...atLeastWilson(around(value, margin, [0, 1]), trials), rows: labels.length });
  }
  const yardsticks = card.yardsticks(metric);
  const overall = usual && target.task === "classification" ? (usual.scale ?? lossOf(metric, usual.value)) : 0;
  const loss = yardsticks.scale ?? lossOf(metric, value);
  const least = (T_QUANTILE * Math.max(loss, overall)) / Math.sqrt(trials || 1);
  const interval = around(value, Math.max(margin, least), rangeOf(metric));
  const scatter =
    target.task === "regression" ? (standardError(resampled) ?? loss * unevennessOf(labels, predictions)) : undefined;
  return rounded({ ...interval, ...yardsticks, rows: labels.length, scatter });
}

/** For rows too few to cut into blocks: the standard error of their mean miss, as a share of it. One wild row makes it 1. */
function unevennessOf(labels: Labels, { predicted }: Predictions): number {
  const misses = Array.from(labels, (label, row) => Math.abs(label - predicted[row]));
  return ((deviation(misses) ?? 0) * Math.sqrt(misses.length)) / sum(misses) || 0;
}

function trialsOf(metric: RuleMetric, card: Scorecard, positive: number | null): number {
  if (positive === null || metric === "accuracy" || metric === SHARE_FLAGGED) return card.effectiveRows(readAll);
  const [ours, others] = [classReaders(positive), classReaders(1 - positive)];
  if (metric === "precision" || metric === "recall")
    return card.effectiveRows(metric === "recall" ? ours.rows : ours.calls);
  return Math.min(card.effectiveRows(ours.rows), card.effectiveRows(others.rows));
}

/** A level that rests on less than a period takes in more rows, unless they are surely worse. */
function learned(level: Part["level"], { metric, now }: Part, periods: number): Part["level"] {
  if (!now || (level && level.periods >= 1)) return level;
  if (!level) return asLevel(now, periods);
  if (metric !== SHARE_FLAGGED && isSurelyWorse(metric as Metric, now, level)) return level;
  return { ...pooled([level, now]), periods: level.periods + periods };
}

function asLevel({ scatter: _, ...measured }: Measured, periods: number): Part["level"] {
  return { ...measured, periods };
}

/** Several measurements of one part as one. */
export function pooled(some: Measured[]): Measured {
  const { value, error } = meanOf(some.map((each) => ({ value: each.value, error: errorOf(each), weight: each.rows })));
  const rows = sum(some, (each) => each.rows);
  const interval = around(value, T_QUANTILE * error, [-Infinity, Infinity]);
  return rounded({ ...some[some.length - 1], ...interval, rows, scatter: undefined });
}

/** A summary may hold hundreds. */
function rounded({ value, low, high, scatter, ...rest }: Measured): Measured {
  const [v, l, h] = [value, low, high].map((each) => Number(each.toPrecision(5)));
  return {
    value: v,
    low: l,
    high: h,
    ...rest,
    ...(scatter !== undefined && { scatter: Number(scatter.toPrecision(2)) }),
  };
}
