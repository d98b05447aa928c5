// Reads the parts of a champion's summaries. Each keeps a ledger like that of harm, and all share one chance of a false alarm.
import { greatest, sum } from "d3-array";
import { errorOf, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import { type RuleMetric, type Segment, segmentsOf, type UserRule } from "@/lib/core/models/user-rules";
import { shortfallIn, type TrackRecord } from "./assess";
import type { PartHarm } from "./evidence";
import { countedWeight, type Entry, findBreach, isBeyond, keepLedger, sinceChange, sureOf } from "./ledger";
import { DECISION_METRICS, keyOf, type Measured, type Part, pooled, SUMMARIES_WITH_PARTS } from "./parts";
import { PART_HARM, SLIGHT, WORSE } from "./rules";
import { shareOfLoss, shortfallOf } from "./shortfall";
import type { Summary } from "./summary";

/** One part, and how it has done in the summaries that show it, oldest first. */
export interface Trend {
  metric: RuleMetric;
  segment?: Segment;
  expected: Estimate | null;
  points: { summary: Summary; now: Measured }[];
}

type Dated = Entry & Trend["points"][number];

export function listTrends({ summaries, expected }: TrackRecord): Trend[] {
  const trends = new Map<string, Trend>();
  for (const part of summaries.at(-1)?.parts ?? []) trends.set(keyOf(part), trendOf(part));
  for (const summary of summaries) {
    for (const { now, ...part } of summary.parts ?? []) if (now) trends.get(keyOf(part))?.points.push({ summary, now });
  }
  return [...trends.values()];

  function trendOf({ metric, segment, level }: Part): Trend {
    const overall = segment ? undefined : expected.metrics[metric as Metric];
    return { metric, segment, expected: overall ?? level ?? null, points: [] };
  }
}

/** The parts that are clearly harmed: broken rules, the one that fell last, and then the worst first. */
export function assessParts(record: TrackRecord, trends = listTrends(record)): PartHarm[] {
  const isDecision = ({ metric, segment }: Trend): boolean =>
    !segment && metric !== record.metric && DECISION_METRICS.some((each) => each === metric);
  const watched = trends.filter((trend) => isDecision(trend) || (trend.segment && trend.metric === record.metric));
  const looks = Map.groupBy(watched, (trend) => kindOf(record, trend));
  const overall = new Map(record.summaries.map((each) => [each, each.parts && shortfallIn(record, each)?.share]));
  const harms = watched.flatMap((trend) => {
    const kind = kindOf(record, trend);
    return assessPart(record, trend, kind, sureOf(looks.size * (looks.get(kind)?.length ?? 1)), overall) ?? [];
  });
  const broken = (record.rules ?? []).flatMap((rule) =>
    trendsOf(rule, record, trends).flatMap((each) => assessRule(rule, each)),
  );
  const newest = greatest(
    harms.sort((a, b) => b.share * b.rows - a.share * a.rows),
    ({ since }) => since,
  );
  return [...broken, ...new Set([...(newest ? [newest] : []), ...harms])];
}

/** The decisions that have fallen since some harm began. They explain it, though they may be too unsure to page alone. */
export function explainByDecisions(record: TrackRecord, since: number): PartHarm[] {
  const trends = listTrends(record);
  return DECISION_METRICS.flatMap((metric) => {
    const { expected, points = [] } = trends.find((trend) => keyOf(trend) === metric) ?? {};
    const harmed = points.filter(({ summary }) => summary.check_id >= since && !summary.is_selective);
    if (!expected || harmed.length === 0 || metric === record.metric) return [];
    const { rows, ...now } = pooled(harmed.map((point) => point.now));
    const { share, z } = shortfallOf(metric, now, expected, rows);
    const figures = { now, rows, since, summaries: harmed.length, expected: expected.value, share };
    return share > PART_HARM && z > T_QUANTILE ? { kind: "decision" as const, name: metric, metric, ...figures } : [];
  });
}

function kindOf({ segments = [] }: TrackRecord, { segment }: Trend): PartHarm["kind"] {
  if (!segment) return "decision";
  return segments.includes(segment.column) ? "segment" : "scanned";
}

/** A segment is held against the rest, since harm to all the rows has a ledger of its own. */
function assessPart(
  record: TrackRecord,
  { segment, expected, points, ...trend }: Trend,
  kind: PartHarm["kind"],
  sure: number,
  overall: Map<Summary, number | undefined>,
): PartHarm | null {
  if (!expected) return null;
  const metric = trend.metric as Metric;
  const sound = points.filter(({ summary }) => !summary.is_selective && summary.faulty.length === 0);
  const entries = weighed(sound, ({ now, summary }) => {
    const eased = 1 + (segment ? Math.max(0, overall.get(summary) ?? 0) : 0);
    const value = (1 + shortfallOf(metric, now, expected, 0).share) / eased - 1;
    return { value, error: shareOfLoss(metric, errorOf(now), expected) / eased };
  });
  const shared = shareOfLoss(metric, errorOf(expected), expected);
  // Nobody asked for a scanned segment, so it must have gone badly wrong, and more than once.
  const allowance = kind === "segment" ? PART_HARM : WORSE * PART_HARM;
  // Very small windows slide out of sight before they could add up to the price.
  const isSliding = record.summaries.length > SUMMARIES_WITH_PARTS;
  const price = Math.min(record.price, isSliding ? SLIGHT * sum(entries, ({ weight }) => weight) : Infinity);
  const isBad = (some: Dated[]): boolean => some.filter(({ value }) => 1 + value >= WORSE).length > 1;
  const account = keepLedger(
    entries,
    allowance,
    (each) => (kind !== "scanned" || isBad(each.entries)) && isBeyond(price, each, shared, sure),
  );
  if (!account.is_due) return null;
  const figures = figuresOf(account.entries);
  const { share } = shortfallOf(metric, figures.now, expected, 0);
  return { kind, name: keyOf({ metric, segment }), metric, segment, expected: expected.value, share, ...figures };
}

export function trendsOf(rule: UserRule, { segments = [] }: TrackRecord, trends: Trend[]): Trend[] {
  const keys = segmentsOf(rule, segments).map((segment) => keyOf({ metric: rule.metric, segment }));
  return trends.filter((trend) => keys.includes(keyOf(trend)) && trend.points.length > 0);
}

export function assessRule({ above, below }: UserRule, { metric, segment, points }: Trend): PartHarm[] {
  const fair = points.filter(({ summary }) => !summary.is_selective || (metric === "precision" && summary.precision));
  return Object.entries({ above, below }).flatMap(([side, limit]) => {
    if (limit === undefined) return [];
    const sign = side === "above" ? 1 : -1;
    const entries = weighed(fair, ({ now }) => ({ value: sign * (now.value - limit), error: errorOf(now) }));
    const breach = findBreach(entries);
    if (breach.length === 0) return [];
    const name = `${keyOf({ metric, segment })} ${side} ${limit}`;
    return { kind: "rule", name, metric, segment, expected: limit, share: 0, ...figuresOf(breach) } as const;
  });
}

/** Each point counts for as many periods as its rows would usually take to come. */
function weighed(points: Trend["points"], costOf: (point: Trend["points"][number]) => Omit<Entry, "weight">): Dated[] {
  const rate = sum(points, ({ now }) => now.rows) / sum(points, ({ summary }) => countedWeight(summary.weight));
  return points.map((point) => ({ ...point, ...costOf(point), weight: point.now.rows / rate }));
}

function figuresOf(entries: Dated[]): Pick<PartHarm, "now" | "rows" | "since" | "summaries"> {
  const telling = sinceChange(entries);
  const { rows, ...now } = pooled(telling.map((entry) => entry.now));
  return { now, rows, since: telling[0].summary.from_check_id, summaries: telling.length };
}
