import { countAtMost } from "./sorted";

/** Some of a column's values. A column's cells are ascending, and do not overlap. */
export type ValueCell = [count: number, low: number, mean: number, high: number];

/** The true figure is at least the first number, and at most the second. */
export type Bounds = [least: number, most: number];

/** What is known of where a column's values lie. If all are at hand, each is a cell of its own. */
export interface Ranks {
  count: number;
  lows: Float64Array;
  means: Float64Array;
  highs: Float64Array;
  /** How many values the first so many cells hold. */
  within(cells: number): number;
}

export function ranksOfValues(sorted: Float64Array): Ranks {
  return { count: sorted.length, lows: sorted, means: sorted, highs: sorted, within: (cells) => cells };
}

export function ranksOfCells(cells: ValueCell[]): Ranks {
  const totals = [0];
  for (const [index, [count]] of cells.entries()) totals.push(totals[index] + count);
  const [lows, means, highs] = [1, 2, 3].map((part) => Float64Array.from(cells, (cell) => cell[part]));
  return { count: totals[cells.length], lows, means, highs, within: (first) => totals[first] };
}

/** How many values are at most this one, if each lies at its cell's mean. It is exact between cells. */
export function likelyAtMost({ within, means }: Ranks, value: number): number {
  return within(countAtMost(means, value));
}

/** How many values can be at most some value within these bounds. */
export function boundsAtMost({ within, lows, highs }: Ranks, [least, most]: Bounds): Bounds {
  return [within(countAtMost(highs, least)), within(countAtMost(lows, most))];
}

/** Where the linearly interpolated quantile can be. */
export function quantileBounds(ranks: Ranks, share: number): Bounds {
  const position = (ranks.count - 1) * share;
  const below = Math.floor(position);
  const [a, b] = [below, Math.min(below + 1, ranks.count - 1)].map((rank) => valueBounds(ranks, rank));
  const between = (end: number): number => a[end] + (b[end] - a[end]) * (position - below);
  return [between(0), between(1)];
}

function valueBounds({ within, lows, highs }: Ranks, rank: number): Bounds {
  let [cell, last] = [0, lows.length - 1];
  while (cell < last) {
    const middle = (cell + last) >>> 1;
    if (within(middle + 1) > rank) last = middle;
    else cell = middle + 1;
  }
  return [rank === within(cell + 1) - 1 ? highs[cell] : lows[cell], rank === within(cell) ? lows[cell] : highs[cell]];
}

/**
 * KS and Wasserstein-1 from cells. KS is the widest gap that is certain, so that coarse cells never make two like
 * columns look unlike.
 */
export function boundedDistances(a: Ranks, b: Ranks): { ks: Bounds; wasserstein: Bounds; likely_area: number } {
  const arrays = [...new Set([a, b].flatMap(({ lows, means, highs }) => [lows, means, highs]))];
  const steps = new Float64Array(arrays.reduce((length, array) => length + array.length, 0));
  let filled = 0;
  for (const array of arrays) {
    steps.set(array, filled);
    filled += array.length;
  }
  steps.sort();

  const ks: Bounds = [0, 0];
  const wasserstein: Bounds = [0, 0];
  let likely_area = 0;
  for (let i = 0; i + 1 < steps.length; i++) {
    const [value, width] = [steps[i], steps[i + 1] - steps[i]];
    if (width === 0) continue;
    const [inA, inB] = [boundsAtMost(a, [value, value]), boundsAtMost(b, [value, value])];
    const gap = (fromA: number, fromB: number): number => fromA / a.count - fromB / b.count;
    const [lowest, highest] = [gap(inA[0], inB[1]), gap(inA[1], inB[0])];
    for (const [end, size] of [Math.max(0, lowest, -highest), Math.max(highest, -lowest)].entries()) {
      ks[end] = Math.max(ks[end], size);
      wasserstein[end] += size * width;
    }
    likely_area += Math.abs(gap(likelyAtMost(a, value), likelyAtMost(b, value))) * width;
  }
  return { ks, wasserstein, likely_area };
}
