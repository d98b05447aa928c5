import { type ColumnProfile, usableCount } from "@/lib/core/checks/profile";
import { cumulativeDistances } from "@/lib/core/statistics/distances";
import { countAtMost, countEqual, quantile, thinned } from "@/lib/core/statistics/sorted";
import { lastDigitPlace } from "./precision";

const SKETCH_SIZE = 32;

interface NumberShape {
  sorted: Float64Array;
  sketch: Float64Array;
  spread: number;
  place: number | null;
  /** The chance that a value occurs again among the others. */
  recurrence: number;
}

/** What a column can be recognised by, even after it has drifted. Categories are known by their shares. */
export type Shape = NumberShape | Map<string, number>;

export function shapeOf(profile: ColumnProfile): Shape {
  if (!profile.numbers) {
    return new Map([...(profile.counts ?? [])].map(([level, count]) => [level, count / usableCount(profile)]));
  }
  const { sorted } = profile.numbers;
  const sketch = thinned(sorted, SKETCH_SIZE);
  return {
    sorted,
    sketch,
    spread: quantile(sorted, 0.8) - quantile(sorted, 0.3) || sorted[sorted.length - 1] - sorted[0],
    place: lastDigitPlace(sorted),
    recurrence: shareWhere(sketch, (value) => countEqual(sorted, value) > 1),
  };
}

/** Zero for the same distribution. Drift moves a column's level, but seldom its scale, sign, rounding or set of values. */
export function shapeDistance(before: Shape, now: Shape): number {
  if (before instanceof Map && now instanceof Map) {
    let shared = 0;
    for (const [level, share] of now) shared += Math.min(share, before.get(level) ?? 0);
    return 1 - shared;
  }
  if (before instanceof Map || now instanceof Map) return Number.POSITIVE_INFINITY;
  const [a, b] = [quantile(before.sketch, 0.5), quantile(now.sketch, 0.5)];
  const size = Math.abs(Math.log10((Math.abs(b) + now.spread) / (Math.abs(a) + before.spread))) || 0;
  const rounding = before.place === now.place ? 0 : 0.5;
  const negative = (shape: NumberShape): number => countAtMost(shape.sketch, -Number.MIN_VALUE) / shape.sketch.length;
  const sign = Math.abs(negative(before) - negative(now));
  const seen = before.recurrence > 0.5 ? shareWhere(now.sketch, (value) => countEqual(before.sorted, value) > 0) : 1;
  const strangeness = Math.max(0, before.recurrence - seen);
  const level = cumulativeDistances(before.sketch, now.sketch).ks / 2;
  return level + Math.min(size, 10) + rounding + sign + strangeness;
}

function shareWhere(values: Float64Array, holds: (value: number) => boolean): number {
  return values.reduce((count, value) => count + Number(holds(value)), 0) / values.length;
}
