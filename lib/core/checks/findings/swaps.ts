import type { Comparison } from "@/lib/core/checks/compare";
import { type ColumnProfile, usableCount } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { cumulativeDistances } from "@/lib/core/statistics/distances";
import { thinned } from "@/lib/core/statistics/sorted";
import { BEYOND_CHANCE } from "./shares";
import { fault } from "./wording";

const SKETCH_SIZE = 64;
const LEAST_DISTANCE = 0.3;
/** Bounds the pairs that are tried, when every column of a wide table has moved. */
const MOST_SUSPECTS = 300;

type Shape = Float64Array | Map<string, number>;

interface Suspect {
  name: string;
  before: Shape;
  now: Shape;
  own: number;
}

/** Two columns that each fit the other's reference far better than their own. Both get a finding. */
export function findSwaps(comparisons: Comparison[]): Finding[] {
  const suspects = comparisons
    .filter(({ p }) => p < BEYOND_CHANCE)
    .map(({ name, reference, current }): Suspect => {
      const [before, now] = [shapeOf(reference), shapeOf(current)];
      return { name, before, now, own: distance(before, now) };
    })
    .filter(({ own }) => own >= LEAST_DISTANCE)
    .sort((a, b) => b.own - a.own)
    .slice(0, MOST_SUSPECTS);

  const pairs: { a: string; b: string; misfit: number }[] = [];
  for (const [i, a] of suspects.entries()) {
    for (const b of suspects.slice(i + 1)) {
      const misfit = Math.max(distance(b.before, a.now) / a.own, distance(a.before, b.now) / b.own);
      if (misfit < 0.5) pairs.push({ a: a.name, b: b.name, misfit });
    }
  }
  const taken = new Set<string>();
  return pairs
    .sort((x, y) => x.misfit - y.misfit)
    .flatMap(({ a, b }) => {
      if (taken.has(a) || taken.has(b)) return [];
      taken.add(a).add(b);
      return [swapped(a, b), swapped(b, a)];
    });
}

function swapped(name: string, other: string): Finding {
  const message = `\`${name}\` holds what \`${other}\` held, and the other way round. Did the order of the columns change?`;
  return fault("swapped_columns", name, message);
}

function shapeOf(profile: ColumnProfile): Shape {
  if (profile.numbers) return thinned(profile.numbers.sorted, SKETCH_SIZE);
  return new Map([...(profile.counts ?? [])].map(([level, count]) => [level, count / usableCount(profile)]));
}

function distance(before: Shape, now: Shape): number {
  if (before instanceof Map && now instanceof Map) {
    let shared = 0;
    for (const [level, share] of now) shared += Math.min(share, before.get(level) ?? 0);
    return 1 - shared;
  }
  return before instanceof Map || now instanceof Map ? Number.POSITIVE_INFINITY : cumulativeDistances(before, now).ks;
}
