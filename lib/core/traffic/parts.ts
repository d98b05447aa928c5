// What the figures of all the calls hide: each segment, and whatever a user's rule names.
import { mean, quantile, sort } from "d3-array";
import { CALL_METRICS, type CallLimit, limitsOnCalls, type Segment, type UserRule } from "@/lib/core/models/user-rules";
import { shortened } from "@/lib/core/words";
import { type Group, narrowed } from "./alike";
import { judgeAnswers } from "./answers";
import { type Call, segmentOf } from "./calls";
import { type Faults, faultsOf, judgeFigures, LEAST_CALLS } from "./measures";
import type { RuleReading, TrafficSegment } from "./report";

/** Beyond these, the largest are watched. */
const MOST_SEGMENTS = 100;
const LONGEST_VALUE = 200;
const QUANTILES = { latency: 0.5, slow_tail: 0.99 };

/** The model's own segments and rules. */
export interface Watched {
  segments?: string[];
  rules?: UserRule[];
}

export function isIn({ column, value }: Segment): (call: Call) => boolean {
  return (call) => valueIn(call, column) === value;
}

function valueIn(call: Call, column: string): string {
  return shortened(segmentOf(call, column) ?? "", LONGEST_VALUE);
}

/** The largest first. One that the reference lacks is listed, and not judged. */
export function judgeSegments(overall: Faults, all: Group, alike: Group[], columns: string[]): TrafficSegment[] {
  const found = columns.flatMap((column) => {
    const [before, now] = [all.baseline, all.current].map((calls) =>
      Map.groupBy(calls, (call) => valueIn(call, column)),
    );
    return [...now].flatMap(([value, current]) =>
      value ? { column, value, current, baseline: before.get(value) ?? [] } : [],
    );
  });
  const largest = sort(found, ({ current }) => -current.length).slice(0, MOST_SEGMENTS);
  const looks = largest.filter(
    ({ baseline, current }) => Math.min(baseline.length, current.length) >= LEAST_CALLS,
  ).length;
  return largest.map(({ column, value, ...own }) => {
    const pairs = narrowed(alike, isIn({ column, value }));
    const { measure, changes } = judgeAnswers(pairs, looks);
    const measures = [...judgeFigures(faultsIn(own, overall), own, pairs, looks), { ...measure, changes }];
    return { column, value, calls: own.current.length, measures: measures.filter(({ state }) => state !== "unjudged") };
  });
}

/** A segment has its own usual latency and form of answer. The scale of feedback is the application's. */
export function faultsIn(segment: Group, { feedback }: Faults): Faults {
  return { ...faultsOf(segment), feedback };
}

export function readRules(overall: Faults, all: Group, { rules = [], segments = [] }: Watched): RuleReading[] {
  return rules.flatMap((rule) =>
    limitsOnCalls(rule, segments).flatMap((limit) => {
      const keeps = limit.segment ? isIn(limit.segment) : () => true;
      const own = { baseline: all.baseline.filter(keeps), current: all.current.filter(keeps) };
      return readLimit(limit, own.current, faultsIn(own, overall)) ?? [];
    }),
  );
}

/** A p99 is above 10 s where over 1% of the calls are. So each limit is one on a share, and windows can be pooled. */
function readLimit({ key, metric, side, limit }: CallLimit, calls: Call[], faults: Faults): RuleReading | null {
  const { measure } = CALL_METRICS[metric];
  const isTimed = measure === "latency" || measure === "slow_tail";
  const cells = calls.flatMap((call) => (isTimed ? call.latency_ms : faults[measure](call)) ?? []).map(Number);
  if (cells.length === 0) return null;
  const allowed = isTimed ? 1 - QUANTILES[measure] : limit;
  const share = mean(cells, (cell) => (isTimed ? Number(cell > limit) : cell)) ?? 0;
  return {
    key,
    value: isTimed ? (quantile(cells, QUANTILES[measure]) ?? 0) : share,
    calls: cells.length,
    excess: side === "above" ? share - allowed : allowed - share,
    error: Math.sqrt((allowed * (1 - allowed)) / cells.length),
  };
}
