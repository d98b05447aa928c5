// How a champion does on each segment, against each of the user's rules, and beside other versions.
import { descending } from "d3-array";
import { z } from "zod";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import { limitsOnCalls, type Segment, type UserRule } from "@/lib/core/models/user-rules";
import { type TrafficSegment, UNCOMPARED } from "@/lib/core/traffic/report";
import { readTraffic } from "@/lib/core/traffic/signal";
import { assessParts, assessRule, listTrends, type Trend, trendsOf } from "@/lib/core/triage/assess-parts";
import type { VersionEvidence } from "@/lib/core/triage/evidence";
import { keyOf, type Measured, pooled } from "@/lib/core/triage/parts";
import { LASTING } from "@/lib/core/triage/rules";
import { shortfallOf } from "@/lib/core/triage/shortfall";
import { assessVersions } from "@/lib/core/triage/side-by-side";
import { listSighted, watchedIn } from "@/lib/features/judging/queries/traffic";
import type { Model } from "@/lib/features/models/queries/models";
import type { Reader } from "@/lib/platform/context";
import { readRecord } from "./problems";

export const SegmentQuery = z.object({ column: z.string().optional(), value: z.string().optional() });

export interface SegmentReport extends Segment {
  metric: Metric;
  is_declared: boolean;
  is_harmed: boolean;
  /** With the rows and the periods that it rests on. */
  expected: (Estimate & { rows?: number; periods?: number }) | null;
  /** Over the newest few summaries, or since its harm began. */
  now: Measured;
  /** The loss beyond what was expected, as a share of it. */
  change: number | null;
  history: (Measured & { check_id: number })[];
}

export interface RuleReport extends UserRule {
  /** Null until labelled rows have shown it. */
  value: number | null;
  is_broken: boolean;
}

export interface PartsReport {
  /** The harmed ones first, and then those that are most surely worse. */
  segments: SegmentReport[];
  /** In their place, for live traffic: as of the newest check, the harmed ones first, and then the largest. */
  call_segments?: (TrafficSegment & { is_harmed: boolean })[];
  rules: RuleReport[];
}

export async function readParts(
  ctx: Reader,
  model: Model,
  only: z.output<typeof SegmentQuery> = {},
): Promise<PartsReport> {
  const isWanted = ({ column, value }: Segment): boolean =>
    column === (only.column ?? column) && value === (only.value ?? value);
  if (model.kind === "traffic") return readCallParts(ctx, model, isWanted);
  const record = await readRecord(ctx, model);
  const trends = record ? listTrends(record) : [];
  const rules = (model.settings.rules ?? []).map((rule) => {
    const ruled = record ? trendsOf(rule, record, trends) : [];
    const is_broken = ruled.some((trend) => assessRule(rule, trend).length > 0);
    return { ...rule, value: ruled[0]?.points.at(-1)?.now.value ?? null, is_broken };
  });
  if (!record) return { segments: [], rules };

  const { metric } = record;
  const harms = new Map(assessParts(record, trends).map((harm) => [harm.name, harm]));
  const ranked = trends.flatMap(({ segment, expected, points, ...trend }: Trend) => {
    if (!segment || trend.metric !== metric || points.length === 0 || !isWanted(segment)) return [];
    const harm = harms.get(keyOf({ metric, segment }));
    const now = harm ? { ...harm.now, rows: harm.rows } : pooled(points.slice(-LASTING).map(({ now }) => now));
    const shortfall = expected && shortfallOf(metric, now, expected, now.rows);
    const report: SegmentReport = {
      ...segment,
      metric,
      is_declared: record.segments?.includes(segment.column) ?? false,
      is_harmed: harm !== undefined,
      expected,
      now,
      change: shortfall?.share ?? null,
      history: points.map(({ now, summary }) => ({ check_id: summary.check_id, ...now })),
    };
    return { report, z: shortfall?.z ?? 0 };
  });
  ranked.sort((a, b) => descending(Number(a.report.is_harmed), Number(b.report.is_harmed)) || descending(a.z, b.z));
  return { segments: ranked.map(({ report }) => report), rules };
}

async function readCallParts(ctx: Reader, model: Model, isWanted: (segment: Segment) => boolean): Promise<PartsReport> {
  const watched = watchedIn(model);
  const checks = await listSighted(ctx, model, { id: Number.MAX_SAFE_INTEGER });
  const newest = checks.at(-1)?.traffic ?? UNCOMPARED;
  const { worse, broken = [] } = readTraffic(checks, newest, watched);
  const rules = (watched.rules ?? []).map((rule) => {
    const keys = limitsOnCalls(rule, watched.segments ?? []).map(({ key }) => key);
    const reading = checks.flatMap(({ traffic }) => traffic.rules ?? []).findLast(({ key }) => keys.includes(key));
    return { ...rule, value: reading?.value ?? null, is_broken: broken.some(({ key }) => keys.includes(key)) };
  });
  const segments = (newest.segments ?? []).filter(isWanted).map((own) => ({
    ...own,
    is_harmed: worse.some(({ segment }) => segment?.column === own.column && segment.value === own.value),
  }));
  return { segments: [], call_segments: segments.sort((a, b) => descending(+a.is_harmed, +b.is_harmed)), rules };
}

export async function listComparedVersions(ctx: Reader, model: Model): Promise<VersionEvidence[]> {
  const record = model.columns.version ? await readRecord(ctx, model) : null;
  return record ? assessVersions(record) : [];
}
