// A user's own limits on a metric, such as "recall below 0.5".
import { z } from "zod";
import { formatMetric, higherIsBetter, METRIC_LABELS, taskOf } from "@/lib/core/metrics/catalogue";
import { METRICS } from "@/lib/core/metrics/performance";
import type { Target } from "@/lib/core/target";
import { formatMeasure, type MeasureName } from "@/lib/core/traffic/report";
import { type ColumnRoles, LONGEST_COLUMN_NAME } from "./column-roles";

export const SHARE_FLAGGED = "share_flagged";

/** What a rule on live traffic can be about, and the measure that each is of. */
export const CALL_METRICS = {
  refusal_share: { measure: "refusals", label: "Share refused" },
  error_share: { measure: "errors", label: "Share of errors" },
  invalid_json_share: { measure: "invalid_json", label: "Share of invalid JSON" },
  cut_short_share: { measure: "cut_short", label: "Share cut short" },
  empty_share: { measure: "empty", label: "Share of empty answers" },
  bad_feedback_share: { measure: "feedback", label: "Share of bad feedback" },
  median_latency_ms: { measure: "latency", label: "Median latency" },
  p99_latency_ms: { measure: "slow_tail", label: "p99 latency" },
} as const satisfies Record<string, { measure: MeasureName; label: string }>;
type CallMetric = keyof typeof CALL_METRICS;

export function isOfCalls(metric: RuleMetric): metric is CallMetric {
  return metric in CALL_METRICS;
}

export const RULE_METRICS = [...METRICS, SHARE_FLAGGED, ...(Object.keys(CALL_METRICS) as CallMetric[])] as const;
export type RuleMetric = (typeof RULE_METRICS)[number];

export function labelOf(metric: RuleMetric): string {
  if (isOfCalls(metric)) return CALL_METRICS[metric].label;
  return metric === SHARE_FLAGGED ? "Share flagged" : METRIC_LABELS[metric];
}

/** Live traffic has no task. */
export function taskOfRule(metric: RuleMetric): Target["task"] | null {
  if (isOfCalls(metric)) return null;
  return metric === SHARE_FLAGGED ? "classification" : taskOf(metric);
}

export function isBetterHigh(metric: RuleMetric): boolean {
  return metric !== SHARE_FLAGGED && !isOfCalls(metric) && higherIsBetter(metric);
}

export function formatPart(metric: RuleMetric, value: number): string {
  if (isOfCalls(metric)) return formatMeasure(CALL_METRICS[metric].measure, value);
  return metric === SHARE_FLAGGED ? `${Number((100 * value).toPrecision(3))}%` : formatMetric(metric, value);
}

const Name = z.string().trim().min(1).max(LONGEST_COLUMN_NAME);
const Value = z.union([Name, z.number(), z.boolean()]);

export const UserRule = z
  .strictObject({
    metric: z.enum(RULE_METRICS),
    above: z.number().optional(),
    below: z.number().optional(),
    /** "region=north" or `{ region: "north" }`. A value alone is looked for in the columns of the role `segments`. */
    segment: z
      .union([Name, z.record(Name, Value).refine((given) => Object.keys(given).length === 1, "must name one column")])
      .optional(),
  })
  .refine(({ above, below }) => above !== undefined || below !== undefined, "a rule needs `above` or `below`")
  .refine(({ above = Infinity, below = -Infinity }) => below <= above, "every value would break this rule")
  .refine(
    ({ metric, above = 0, below = 0 }) =>
      !metric.endsWith("_share") || [above, below].every((limit) => limit >= 0 && limit <= 1),
    "a share is from 0 to 1, so 5% is 0.05",
  );
export type UserRule = z.output<typeof UserRule>;

export const MOST_RULES = 100;

/** The rows that have one value in one column. */
export interface Segment {
  column: string;
  value: string;
}

/** The segments that a rule may mean, or all the rows. */
export function segmentsOf({ segment }: UserRule, declared: string[]): (Segment | undefined)[] {
  if (segment === undefined) return [undefined];
  if (typeof segment !== "string") {
    return Object.entries(segment).map(([column, value]) => ({ column, value: String(value) }));
  }
  const [, column, value] = /^(.+?)\s*=\s*(.+)$/s.exec(segment) ?? [];
  return column ? [{ column, value }] : declared.map((column) => ({ column, value: segment }));
}

/** One side of a rule on live traffic, in one of the segments that it may mean. */
export interface CallLimit {
  key: string;
  metric: CallMetric;
  segment?: Segment;
  side: "above" | "below";
  limit: number;
}

export function limitsOnCalls(rule: UserRule, declared: string[]): CallLimit[] {
  const { metric } = rule;
  if (!isOfCalls(metric)) return [];
  return segmentsOf(rule, declared).flatMap((segment) =>
    (["above", "below"] as const).flatMap((side) => {
      const limit = rule[side];
      const key = `${metric}${segment ? `:${segment.column}=${segment.value}` : ""} ${side} ${limit}`;
      return limit === undefined ? [] : { key, metric, segment, side, limit };
    }),
  );
}

export function segmentsNamed({
  settings,
  columns,
}: {
  settings: { rules?: UserRule[] };
  columns: ColumnRoles;
}): Segment[] {
  return (settings.rules ?? []).flatMap((rule) =>
    segmentsOf(rule, columns.segments ?? []).filter((each) => each !== undefined),
  );
}
