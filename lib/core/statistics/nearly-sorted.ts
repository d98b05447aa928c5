import { DECILES, MOST_VALUES_WITH_OWN_BIN } from "./bins";
import {
  COUNT,
  deal,
  FIRST,
  type Grid,
  gather,
  gridOf,
  MOST_BUCKETS,
  OFFSETS,
  SPREAD,
  STRIDE,
  tallyAscending,
} from "./buckets";
import type { Ranks } from "./ranks";
import { sortInPlace } from "./sort";

/** Chance keeps two like columns about the root of their rows apart, and a bucket should hold far fewer than that. */
const BUCKETS_PER_ROOT = 24;

interface Side {
  values: Float64Array;
  /** Null for values that are in order already, as a stored reference's are. */
  bucketOf: Uint16Array | null;
  tallies: Float64Array;
  count: number;
  /** Room for the result. */
  steps: Float64Array;
  totals: Int32Array;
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
 * Stand-ins for the finite values of two large columns. Their KS statistic, Wasserstein distance and decile bins are
 * exactly those of the sorted columns, at a fraction of a sort's cost.
 *
 * Values are dealt into narrow buckets. Where one side's cumulative share stays ahead all through a bucket, and the gap
 * cannot be the widest, order inside it changes nothing, so its values are replaced by their mean. Only the other
 * buckets are sorted. `guide` is an ascending sample, which sets the buckets' widths and nothing else.
 *
 * The results are good until the next call, which uses their memory again.
 */
export function nearlySorted(a: Float64Array, b: Float64Array, guide: Float64Array): [Ranks, Ranks] {
  const grid = gridOf(guide, Math.min(MOST_BUCKETS, BUCKETS_PER_ROOT * Math.sqrt(Math.max(a.length, b.length))));
  const [first, second] = [sideOf(a, grid, 0), sideOf(b, grid, 1)];
  const matters = bucketsThatMatter(first, second, grid.discard);
  return [rebuild(first, matters), rebuild(second, matters)];
}

function sideOf(values: Float64Array, grid: Grid, side: number): Side {
  const rows = values.length;
  const memory = workspace(side, 14 * rows + 4);
  const steps = new Float64Array(memory, 0, rows);
  const totals = new Int32Array(memory, 8 * rows, rows + 1);
  const bucketOf = isAscending(values) ? null : new Uint16Array(memory, 12 * rows + 4, rows);
  const tallies = bucketOf ? deal(values, grid, bucketOf) : tallyAscending(values, grid);
  return { values, bucketOf, tallies, steps, totals, count: rows - tallies[STRIDE * grid.discard + COUNT] };
}

/** And finite. */
function isAscending(values: Float64Array): boolean {
  for (let row = 1; row < values.length; row++) if (!(values[row - 1] <= values[row])) return false;
  return Number.isFinite(values[0]) && Number.isFinite(values[values.length - 1]);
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

function rebuild({ values, bucketOf, tallies, count, steps, totals }: Side, matters: Uint8Array): Ranks {
  const isKept = new Uint8Array(matters.length);
  const [kept, blurred] = markKept(tallies, matters, isKept);
  // The kept values lie far enough along that the steps written before them never reach one that is unread.
  const sorted = bucketOf ? steps.subarray(blurred, blurred + kept) : values;
  if (bucketOf && kept > 0) {
    gather(values, bucketOf, isKept, sorted);
    sortInPlace(sorted);
  }
  const written = steps.subarray(0, writeSteps(tallies, isKept, sorted, steps, totals));
  return { count, lows: written, means: written, highs: written, within: (cells) => totals[cells] };
}

/** Returns how many values must be sorted, and how many other buckets hold any. A bucket of one value needs no sort. */
function markKept(tallies: Float64Array, matters: Uint8Array, isKept: Uint8Array): [number, number] {
  let kept = 0;
  let blurred = 0;
  for (let bucket = 0, at = 0; bucket < matters.length - 1; bucket++, at += STRIDE) {
    if (matters[bucket] && tallies[at + SPREAD] > 0) {
      isKept[bucket] = 1;
      kept += tallies[at + COUNT];
    } else if (tallies[at + COUNT] > 0) blurred++;
  }
  return [kept, blurred];
}

/** `sorted` holds the values of the kept buckets, or of all. */
function writeSteps(
  tallies: Float64Array,
  isKept: Uint8Array,
  sorted: Float64Array,
  steps: Float64Array,
  totals: Int32Array,
): number {
  let step = 0;
  let total = 0;
  totals[0] = 0;
  const holdsAll = sorted.length === steps.length;
  for (let bucket = 0, at = 0, from = 0; bucket < isKept.length - 1; bucket++, at += STRIDE) {
    const held = tallies[at + COUNT] | 0;
    if (isKept[bucket]) {
      for (const end = from + held; from < end; from++) {
        steps[step++] = sorted[from];
        totals[step] = ++total;
      }
    } else if (held > 0) {
      steps[step++] = tallies[at + FIRST] + tallies[at + OFFSETS] / held;
      total += held;
      totals[step] = total;
      if (holdsAll) from += held;
    }
  }
  return step;
}
