import { DECILES, MOST_VALUES_WITH_OWN_BIN } from "./bins";
import { sortedFinite } from "./sort";
import { quantile } from "./sorted";

const CELLS = 512;
const BUCKETS = 2 ** 13;
/** Where values that are not finite go. */
const DISCARD = BUCKETS + CELLS + 2;
/** Each bucket's count, sum, least and greatest value lie side by side. */
const [COUNT, SUM, LEAST, GREATEST, STRIDE] = [0, 1, 2, 3, 4];

interface Side {
  values: Float64Array;
  bucketOf: Uint16Array;
  tallies: Float64Array;
  count: number;
  result: Float64Array;
}

/** Fresh memory costs more than the work done in it. It is held weakly, so that an idle server gives it back. */
const workspaces: WeakRef<ArrayBuffer>[] = [];

function workspace(side: number, bytes: number): ArrayBuffer {
  const kept = workspaces[side]?.deref();
  if (kept && kept.byteLength >= bytes) return kept;
  const fresh = new ArrayBuffer(bytes);
  workspaces[side] = new WeakRef(fresh);
  return fresh;
}

/**
 * Ascending stand-ins for the finite values of two large columns. Their KS statistic, Wasserstein distance and decile
 * bins are exactly those of the sorted columns, at a fraction of a sort's cost.
 *
 * Values are dealt into narrow buckets. Where one side's cumulative share stays ahead all through a bucket, and the gap
 * cannot be the widest, order inside it changes nothing, so its values are replaced by their mean. Only the other
 * buckets are sorted. `guide` is an ascending sample, which sets the buckets' widths and nothing else.
 *
 * The results are good until the next call, which uses their memory again.
 */
export function nearlySorted(a: Float64Array, b: Float64Array, guide: Float64Array): [Float64Array, Float64Array] {
  const grid = gridOf(guide);
  const [first, second] = [deal(a, grid, 0), deal(b, grid, 1)];
  const matters = bucketsThatMatter(first, second);
  return [rebuild(first, matters, grid.origin), rebuild(second, matters, grid.origin)];
}

/** Even cells over the bulk of the values, each cut into more buckets the more values it holds. */
interface Grid {
  low: number;
  scale: number;
  starts: Int32Array;
  /** Sums are taken from here, so that large values with a small spread keep their digits. */
  origin: number;
}

function gridOf(guide: Float64Array): Grid {
  const [low, high] = [quantile(guide, 0.001), quantile(guide, 0.999)];
  const fitting = (CELLS - 1) / (high - low);
  const scale = fitting > 0 && Number.isFinite(fitting) ? fitting : 1;
  const held = new Int32Array(CELLS);
  for (const value of guide) held[Math.max(0, Math.min(CELLS - 1, Math.floor((value - low) * scale)))]++;
  const starts = new Int32Array(CELLS + 1).fill(1);
  for (let cell = 0; cell < CELLS; cell++) {
    starts[cell + 1] = starts[cell] + 1 + Math.floor((held[cell] * BUCKETS) / guide.length);
  }
  return { low, scale, starts, origin: quantile(guide, 0.5) };
}

function deal(values: Float64Array, grid: Grid, side: number): Side {
  const [rows, slots] = [values.length, STRIDE * (DISCARD + 1)];
  const memory = workspace(side, 8 * (slots + rows + 1) + 2 * rows);
  const tallies = new Float64Array(memory, 0, slots).fill(0);
  const result = new Float64Array(memory, 8 * slots, rows + 1);
  const bucketOf = new Uint16Array(memory, 8 * (slots + rows + 1), rows);
  for (let at = 0; at < slots; at += STRIDE) {
    tallies[at + LEAST] = Number.POSITIVE_INFINITY;
    tallies[at + GREATEST] = Number.NEGATIVE_INFINITY;
  }
  tally(values, grid, bucketOf, tallies);
  return { values, bucketOf, tallies, result, count: rows - tallies[STRIDE * DISCARD + COUNT] };
}

/** The hottest loop of a check. It reads no constant of this module, since a bundler makes variables of those. */
function tally(values: Float64Array, grid: Grid, bucketOf: Uint16Array, tallies: Float64Array): void {
  const { starts } = grid;
  const low = +grid.low;
  const scale = +grid.scale;
  const origin = +grid.origin;
  const cells = starts.length - 1;
  const discard = (tallies.length >> 2) - 1;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const position = (value - low) * scale;
    let bucket = discard;
    if (position >= 0 && position < cells) {
      const cell = position | 0;
      const start = starts[cell];
      bucket = (start + (position - cell) * (starts[cell + 1] - start)) | 0;
    } else if (value - value === 0) bucket = position < 0 ? 0 : discard - 1;
    bucketOf[row] = bucket;
    const at = bucket << 2;
    tallies[at]++;
    tallies[at + 1] += value - origin;
    if (value < tallies[at + 2]) tallies[at + 2] = value;
    if (value > tallies[at + 3]) tallies[at + 3] = value;
  }
}

function bucketsThatMatter(a: Side, b: Side): Uint8Array {
  const [n, m] = [a.count, b.count];
  let [gap, widest, filled] = [0, 0, 0];
  for (let at = 0; at < STRIDE * DISCARD; at += STRIDE) {
    gap += a.tallies[at] * m - b.tallies[at] * n;
    widest = Math.max(widest, Math.abs(gap));
    filled += Number(a.tallies[at] > 0);
  }
  const matters = new Uint8Array(DISCARD + 1);
  // A reference with few values has a bin for each, which no mean may blur.
  if (filled <= MOST_VALUES_WITH_OWN_BIN) return matters.fill(1, 0, DISCARD);

  const ranks = DECILES.flatMap((share) => [0, 1].map((next) => Math.floor((n - 1) * share) + next));
  let [below, nextRank] = [0, 0];
  gap = 0;
  for (let bucket = 0; bucket < DISCARD; bucket++) {
    const inA = a.tallies[STRIDE * bucket];
    const inB = b.tallies[STRIDE * bucket];
    const highest = gap + inA * m;
    const lowest = gap - inB * n;
    // Between the two values that a decile is drawn from, a bucket may hold values of `b` alone.
    let holdsDecile = nextRank % 2 === 1;
    for (below += inA; nextRank < ranks.length && ranks[nextRank] < below; nextRank++) holdsDecile = true;
    matters[bucket] = Number(holdsDecile || (lowest < 0 && highest > 0) || Math.max(highest, -lowest) > widest);
    gap = highest - inB * n;
  }
  // The open ends may hold huge values, whose sum would lose digits.
  matters[0] = matters[DISCARD - 1] = 1;
  return matters;
}

function rebuild(
  { values, bucketOf, tallies, count, result }: Side,
  matters: Uint8Array,
  origin: number,
): Float64Array {
  const isKept = new Uint8Array(matters.length);
  let size = 0;
  for (let bucket = 0, at = 0; bucket < DISCARD; bucket++, at += STRIDE) {
    if (!matters[bucket] || !(tallies[at + LEAST] < tallies[at + GREATEST])) continue;
    isKept[bucket] = 1;
    size += tallies[at + COUNT];
  }
  if (size > 0) gather(values, bucketOf, isKept, result);
  const kept = sortedFinite(result.subarray(0, size));

  for (let bucket = 0, from = 0, to = 0; bucket < DISCARD; bucket++) {
    const at = STRIDE * bucket;
    const held = tallies[at + COUNT];
    if (held === 0) continue;
    if (isKept[bucket]) {
      result.set(kept.subarray(from, from + held), to);
      from += held;
    } else {
      const mean = origin + tallies[at + SUM] / held;
      result.fill(Math.min(Math.max(mean, tallies[at + LEAST]), tallies[at + GREATEST]), to, to + held);
    }
    to += held;
  }
  return result.subarray(0, count);
}

function gather(values: Float64Array, bucketOf: Uint16Array, isKept: Uint8Array, kept: Float64Array): void {
  // Without a branch: every value is written, and only a kept one moves the place on.
  for (let row = 0, to = 0; row < values.length; row++) {
    kept[to] = values[row];
    to += isKept[bucketOf[row]];
  }
}
