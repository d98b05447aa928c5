import { DECILES, MOST_VALUES_WITH_OWN_BIN } from "./bins";
import { sortedFinite } from "./sort";
import { countAtMost, quantile } from "./sorted";

const CELLS = 512;
/** A value's place in its cell is a whole number of this many bits. */
const PLACE_BITS = 14;
/** Chance keeps two like columns about the root of their rows apart, and a bucket should hold far fewer than that. */
const BUCKETS_PER_ROOT = 16;
const MOST_BUCKETS = 2 ** 15;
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
  const grid = gridOf(guide, Math.min(MOST_BUCKETS, BUCKETS_PER_ROOT * Math.sqrt(Math.max(a.length, b.length))));
  const [first, second] = [deal(a, grid, 0), deal(b, grid, 1)];
  const matters = bucketsThatMatter(first, second, grid.discard);
  return [rebuild(first, matters, grid.origin), rebuild(second, matters, grid.origin)];
}

/** Even cells over the bulk of the values, each cut into more buckets the more values it holds. */
interface Grid {
  low: number;
  scale: number;
  starts: Int32Array;
  /** The last bucket, where values that are not finite go. */
  discard: number;
  /** Sums are taken from here, so that large values with a small spread keep their digits. */
  origin: number;
}

function gridOf(guide: Float64Array, buckets: number): Grid {
  const [low, high] = [quantile(guide, 0.001), quantile(guide, 0.999)];
  const fitting = ((CELLS - 1) << PLACE_BITS) / (high - low);
  const scale = fitting > 0 && Number.isFinite(fitting) ? fitting : 1 << PLACE_BITS;
  const starts = new Int32Array(CELLS + 1).fill(1);
  for (let cell = 1; cell <= CELLS; cell++) {
    const below = countAtMost(guide, low + (cell << PLACE_BITS) / scale);
    starts[cell] += cell + Math.floor((below * buckets) / guide.length);
  }
  return { low, scale, starts, discard: starts[CELLS] + 1, origin: quantile(guide, 0.5) };
}

function deal(values: Float64Array, grid: Grid, side: number): Side {
  const [rows, slots] = [values.length, STRIDE * (grid.discard + 1)];
  const memory = workspace(side, 10 * rows);
  const result = new Float64Array(memory, 0, rows);
  const bucketOf = new Uint16Array(memory, 8 * rows, rows);
  const tallies = new Float64Array(slots);
  for (let at = 0; at < slots; at += STRIDE) {
    tallies[at + LEAST] = Number.POSITIVE_INFINITY;
    tallies[at + GREATEST] = Number.NEGATIVE_INFINITY;
  }
  findBuckets(values, grid, PLACE_BITS, bucketOf);
  tally(values, bucketOf, grid.origin, tallies);
  return { values, bucketOf, tallies, result, count: rows - tallies[STRIDE * grid.discard + COUNT] };
}

// The hottest loops of a check. They are faster apart than as one, and read no constant of this module, since a bundler
// makes variables of those.

function findBuckets(values: Float64Array, grid: Grid, placeBits: number, bucketOf: Uint16Array): void {
  const { starts, discard } = grid;
  const low = +grid.low;
  const scale = +grid.scale;
  const end = (starts.length - 1) << placeBits;
  const placeMask = (1 << placeBits) - 1;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const position = (value - low) * scale;
    if (position >= 0 && position < end) {
      const cell = position >> placeBits;
      const start = starts[cell];
      bucketOf[row] = start + (Math.imul(position & placeMask, starts[cell + 1] - start) >> placeBits);
    } else if (value - value === 0) bucketOf[row] = position < 0 ? 0 : discard - 1;
    else bucketOf[row] = discard;
  }
}

function tally(values: Float64Array, bucketOf: Uint16Array, origin: number, tallies: Float64Array): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const at = bucketOf[row] << 2;
    tallies[at]++;
    tallies[at | 1] += value - origin;
    if (value < tallies[at | 2]) tallies[at | 2] = value;
    if (value > tallies[at | 3]) tallies[at | 3] = value;
  }
}

function bucketsThatMatter(a: Side, b: Side, discard: number): Uint8Array {
  const [n, m] = [a.count, b.count];
  let [gap, widest, filled] = [0, 0, 0];
  for (let at = 0; at < STRIDE * discard; at += STRIDE) {
    gap += a.tallies[at] * m - b.tallies[at] * n;
    widest = Math.max(widest, Math.abs(gap));
    filled += Number(a.tallies[at] > 0);
  }
  const matters = new Uint8Array(discard + 1);
  // A reference with few values has a bin for each, which no mean may blur.
  if (filled <= MOST_VALUES_WITH_OWN_BIN) return matters.fill(1, 0, discard);

  const ranks = DECILES.flatMap((share) => [0, 1].map((next) => Math.floor((n - 1) * share) + next));
  let [below, nextRank] = [0, 0];
  gap = 0;
  for (let bucket = 0; bucket < discard; bucket++) {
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
  matters[0] = matters[discard - 1] = 1;
  return matters;
}

function rebuild(
  { values, bucketOf, tallies, count, result }: Side,
  matters: Uint8Array,
  origin: number,
): Float64Array {
  const discard = matters.length - 1;
  const isKept = new Uint8Array(matters.length);
  let size = 0;
  for (let bucket = 0, at = 0; bucket < discard; bucket++, at += STRIDE) {
    if (!matters[bucket] || !(tallies[at + LEAST] < tallies[at + GREATEST])) continue;
    isKept[bucket] = 1;
    size += tallies[at + COUNT];
  }
  if (size > 0) gather(values, bucketOf, isKept, result);
  const kept = sortedFinite(result.subarray(0, size));

  for (let bucket = 0, from = 0, to = 0; bucket < discard; bucket++) {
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
  for (let row = 0, to = 0; row < values.length; row++) {
    if (isKept[bucketOf[row]] === 1) kept[to++] = values[row];
  }
}
