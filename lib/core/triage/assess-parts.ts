// Reads the parts of a champion's summaries. Each keeps a ledger like that of harm, and all share one chance of a false alarm.
import { greatest, sum } from "d3-array";
import { errorOf, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import { type RuleMetric, type Segment, segmentsOf, type UserRule } from "@/lib/core/models/user-rules";
import { assessHarm, shortfallIn, type TrackRecord } from "./assess";
import type { PartHarm } from "./evidence";
import {
  type Account,
  countedWeight,
  type Entry,
  findBreach,
  isBeyond,
  keepLedger,
  meanOf,
  scatterOf,
  sinceChange,
  sureOf,
} from "./ledger";
import { DECISION_METRICS, type Inheritance, keyOf, type Measured, type Part, type PartEntry, pooled } from "./parts";
import { LASTING, PART_HARM, WORSE } from "./rules";
import { shareOfLoss, shortfallOf } from "./shortfall";
import type { Summary } from "./summary";

/** One part, and how it has done in the summaries that show it, oldest first. */
export interface Trend {
  metric: RuleMetric;
  segment?: Segment;
  expected: Estimate | null;
  carried?: PartEntry;
  points: { summary: Summary; now: Measured }[];
}

interface PartLedger {
  trend: Trend & { expected: Estimate };
  kind: PartHarm["kind"];
  account: Account<PartEntry>;
}

export function listTrends({ summaries, expected }: TrackRecord): Trend[] {
  const trends = new Map<string, Trend>();
  for (const part of summaries.at(-1)?.parts ?? []) trends.set(keyOf(part), trendOf(part));
  for (const summary of summaries) {
    for (const { now, ...part } of summary.parts ?? []) if (now) trends.get(keyOf(part))?.points.push({ summary, now });
  }
  return [...trends.values()];

  function trendOf({ metric, segment, level, carried }: Part): Trend {
    const overall = segment ? undefined : expected.metrics[metric as Metric];
    return { metric, segment, expected: overall ?? level ?? null, carried, points: [] };
  }
}

/** The parts that are clearly harmed: broken rules, the one that fell last, and then the worst first. */
export function assessParts(record: TrackRecord, trends = listTrends(record)): PartHarm[] {
  const harms = keepPartLedgers(record, trends).flatMap(({ trend, kind, account }): PartHarm[] => {
    if (!account.is_due) return [];
    const { metric, segment, expected } = trend;
    const figures = figuresOf(account.entries);
    const { share } = shortfallOf(metric as Metric, figures.now, expected, 0);
    return [{ kind, name: keyOf(trend), metric, segment, expected: expected.value, share, ...figures }];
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

/** The parts for the next summary to start from, with their ledgers as far as the summary that it will push out of sight. */
export function carryLedgers(record: TrackRecord, parts: Part[], edge: Summary): Part[] {
  const ledgers = new Map(keepPartLedgers(record, listTrends(record)).map((each) => [keyOf(each.trend), each.account]));
  return parts.map((part) => {
    const older = ledgers.get(keyOf(part))?.entries.filter(({ through }) => through <= edge.check_id) ?? [];
    return { ...part, carried: older.length > 0 ? joined(older) : undefined };
  });
}

/** What a champion hands on to the next. A level that it had fallen from would only page again for the same harm. */
export function inheritanceOf(record: TrackRecord): Inheritance {
  const harmed = new Set(assessParts(record).map(({ name }) => name));
  const parts = (record.summaries.at(-1)?.parts ?? []).filter(
    (part) => part.metric === record.metric && kindOf(record, part) === "segment" && !harmed.has(keyOf(part)),
  );
  return { expected: record.expected, was_harmed: assessHarm(record)?.clear ?? false, parts };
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

function kindOf({ segments = [] }: TrackRecord, { segment }: Pick<Part, "segment">): PartHarm["kind"] {
  if (!segment) return "decision";
  return segments.includes(segment.column) ? "segment" : "scanned";
}

function keepPartLedgers(record: TrackRecord, trends: Trend[]): PartLedger[] {
  const isDecision = ({ metric, segment }: Trend): boolean =>
    !segment && metric !== record.metric && DECISION_METRICS.some((each) => each === metric);
  const watched = trends.filter((trend) => isDecision(trend) || (trend.segment && trend.metric === record.metric));
  const looks = Map.groupBy(watched, (trend) => kindOf(record, trend));
  const overall = new Map(record.summaries.map((each) => [each, each.parts && shortfallIn(record, each)?.share]));
  return watched.flatMap(({ expected, ...rest }) => {
    if (!expected) return [];
    const [trend, kind, metric] = [{ ...rest, expected }, kindOf(record, rest), rest.metric as Metric];
    const sure = sureOf(looks.size * (looks.get(kind)?.length ?? 1));
    const shared = shareOfLoss(metric, errorOf(expected), expected);
    const isDue = (account: Account<PartEntry>): boolean => {
      // Nobody asked for a scanned segment, so it must have gone badly wrong, and more than once.
      if (kind === "scanned" && sum(account.entries, ({ doubled }) => doubled) < 2) return false;
      return isBeyond(record.price, kind === "segment" ? asRatios(account) : account, shared, sure);
    };
    const allowance = kind === "segment" ? PART_HARM : WORSE * PART_HARM;
    return { trend, kind, account: keepLedger(entriesOf(trend, overall), allowance, isDue) };
  });
}

export function judgesParts({ is_selective, faulty }: Summary): boolean {
  return !is_selective && faulty.length === 0;
}

/** A segment is held against the rest, since harm to all the rows has a ledger of its own. */
function entriesOf(trend: PartLedger["trend"], overall: Map<Summary, number | undefined>): PartEntry[] {
  const { segment, expected, carried, points } = trend;
  const metric = trend.metric as Metric;
  const sound = points.filter(({ summary }) => judgesParts(summary));
  const entries = weighed(sound, ({ now, summary }) => {
    const eased = 1 + (segment ? Math.max(0, overall.get(summary) ?? 0) : 0);
    const value = (1 + shortfallOf(metric, now, expected, 0).share) / eased - 1;
    const asShare = (error: number): number => shareOfLoss(metric, error, expected) / eased;
    return { value, error: asShare(errorOf(now)), scatter: asShare(now.scatter ?? errorOf(now)) };
  });
  return carried ? [carried, ...entries.filter(({ through }) => through > carried.through)] : entries;
}

/**
 * The error of a few rows' loss is as large as that loss, so ten times the usual loss is hardly surer than twice it. On
 * a scale of ratios it is, but so is one wild row. That scale is therefore used only as far as the rows agree.
 */
function asRatios(account: Account<PartEntry>): Account<Entry> {
  const { entries } = account;
  const own = joined(entries);
  if (own.now.rows < LASTING) return account;
  const inRatios = entries.map(({ value, error, weight }) => {
    const shrinking = value > 0 ? value / (1 + value) / Math.log1p(value) : 1;
    return { value, weight, error: error * shrinking };
  });
  const error = Math.min(own.error, Math.max(meanOf(inRatios).error, own.scatter));
  return { ...account, entries: [{ ...own, error }] };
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
function weighed(
  points: Trend["points"],
  costOf: (point: Trend["points"][number]) => Omit<Entry, "weight"> & { scatter?: number },
): PartEntry[] {
  const rate = sum(points, ({ now }) => now.rows) / sum(points, ({ summary }) => countedWeight(summary.weight));
  return points.map((point) => {
    const [{ value, error, scatter = error }, { now, summary }] = [costOf(point), point];
    const [since, through, doubled] = [summary.from_check_id, summary.check_id, Number(1 + value >= WORSE)];
    return { value, error, scatter, weight: now.rows / rate, now, since, through, summaries: 1, doubled };
  });
}

function joined(entries: PartEntry[]): PartEntry {
  const within = meanOf(entries.map((entry) => ({ ...entry, error: entry.scatter }))).error;
  return {
    ...meanOf(entries),
    scatter: Math.hypot(within, scatterOf(entries)),
    now: pooled(entries.map(({ now }) => now)),
    since: entries[0].since,
    through: entries[entries.length - 1].through,
    summaries: sum(entries, ({ summaries }) => summaries),
    doubled: sum(entries, ({ doubled }) => doubled),
  };
}

function figuresOf(entries: PartEntry[]): Pick<PartHarm, "now" | "rows" | "since" | "summaries"> {
  const {
    now: { rows, ...now },
    since,
    summaries,
  } = joined(sinceChange(entries));
  return { now, rows, since, summaries };
}
