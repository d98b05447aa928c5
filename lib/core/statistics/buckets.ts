import { countAtMost, quantile } from "./sorted";

/** Ascending buckets: even cells over the bulk of the values, each cut into more buckets the more values it holds. */
export interface Grid {
  low: number;
  scale: number;
  /** Each cell's first bucket. Bucket 0 is for the values below the cells. */
  starts: Int32Array;
  /** The last bucket, where values that are not finite go. The one before it is for the values above the cells. */
  discard: number;
}

/** A bucket's count, its first value, and the sums of the others' signed and unsigned distances from that. */
export const [COUNT, FIRST, OFFSETS, SPREAD, STRIDE] = [0, 1, 2, 3, 4];
/** With one more for each cell, a bucket's number still fits 16 bits. */
export const MOST_BUCKETS = 60_000;

interface Dealer {
  /** `guide` is an ascending sample, which sets the buckets' widths. */
  gridOf(guide: Float64Array, buckets: number): Grid;
  /** Writes each value's bucket in `bucketOf`, and returns the buckets' tallies side by side. */
  deal(values: Float64Array, grid: Grid, bucketOf: Uint16Array): Float64Array;
  /** The same tallies for finite values that are ascending, of which few need their bucket found. */
  tallyAscending(values: Float64Array, grid: Grid): Float64Array;
  /** Copies the values of the buckets that `isWanted` marks with a 1. */
  gather(values: Float64Array, bucketOf: Uint16Array, isWanted: Uint8Array, into: Float64Array): void;
}

export const { gridOf, deal, tallyAscending, gather } = makeDealer();

/**
 * These are the hottest loops of a check. They run twice as fast on small arrays whose addresses V8 can compile in,
 * which it does for a closure's constants. A bundler would make variables of a module's.
 */
function makeDealer(): Dealer {
  const CELLS = 512;
  /** A value's place in its cell is a whole number of this many bits. */
  const PLACE_BITS = 14;
  const BLOCK = 2048;
  const block = new Float64Array(BLOCK);
  const buckets = new Uint16Array(BLOCK);
  const starts = new Int32Array(CELLS + 1);
  const tallies = new Float64Array(STRIDE * 2 ** 16);
  const wanted = new Uint8Array(2 ** 16);
  const found = new Uint16Array(BLOCK + 1);

  /** The grid's `low` and `scale`. As arguments they would be unboxed again for every value. */
  const line = new Float64Array(2);

  function useGrid({ low, scale, starts: own, discard }: Grid): void {
    line.set([low, scale]);
    starts.set(own);
    tallies.fill(0, 0, STRIDE * (discard + 1));
  }

  function bucketFor(value: number, low: number, scale: number): number {
    const position = (value - low) * scale;
    if (position >= 0 && position < CELLS << PLACE_BITS) {
      const whole = position | 0;
      const first = starts[whole >> PLACE_BITS];
      const width = starts[(whole >> PLACE_BITS) + 1] - first;
      return first + (Math.imul(whole & ((1 << PLACE_BITS) - 1), width) >> PLACE_BITS);
    }
    if (value - value !== 0) return starts[CELLS] + 1;
    return position < 0 ? 0 : starts[CELLS];
  }

  function findBuckets(rows: number): void {
    const low = line[0];
    const scale = line[1];
    for (let row = 0; row < rows; row++) buckets[row] = bucketFor(block[row], low, scale);
  }

  /** Tallies the bucket whose first value is at `start`, and gives the place of the next one's. */
  function tallyRun(values: Float64Array, start: number): number {
    const low = line[0];
    const scale = line[1];
    const first = values[start];
    const bucket = bucketFor(first, low, scale);
    let end = start + 1;
    for (let step = 32; step > 0;) {
      if (end + step <= values.length && bucketFor(values[end + step - 1], low, scale) === bucket) end += step;
      else step >>= 1;
    }
    let offsets = 0;
    if (values[end - 1] > first) for (let row = start; row < end; row++) offsets += values[row] - first;
    const at = bucket << 2;
    tallies[at] = end - start;
    tallies[at | 1] = first;
    tallies[at | 2] = tallies[at | 3] = offsets;
    return end;
  }

  function tally(rows: number): void {
    for (let row = 0; row < rows; row++) {
      const at = buckets[row] << 2;
      if (tallies[at]++ === 0) tallies[at | 1] = block[row];
      const offset = block[row] - tallies[at | 1];
      tallies[at | 2] += offset;
      tallies[at | 3] += Math.abs(offset);
    }
  }

  function gatherBlock(rows: number, values: Float64Array, into: Float64Array, to: number): number {
    let count = 0;
    // Without a branch, since which rows are wanted cannot be predicted.
    for (let row = 0; row < rows; row++) {
      found[count] = row;
      count += wanted[buckets[row]];
    }
    for (let i = 0; i < count; i++) into[to + i] = values[found[i]];
    return count;
  }

  return {
    gridOf(guide, size) {
      const [low, high] = [quantile(guide, 0.001), quantile(guide, 0.999)];
      const fitting = ((CELLS - 1) << PLACE_BITS) / (high - low);
      const scale = fitting > 0 && Number.isFinite(fitting) ? fitting : 1 << PLACE_BITS;
      const starts = new Int32Array(CELLS + 1).fill(1);
      for (let cell = 1; cell <= CELLS; cell++) {
        const below = countAtMost(guide, low + (cell << PLACE_BITS) / scale);
        starts[cell] += cell + Math.floor((below * size) / guide.length);
      }
      return { low, scale, starts, discard: starts[CELLS] + 1 };
    },
    deal(values, grid, bucketOf) {
      useGrid(grid);
      for (let start = 0; start < values.length; start += BLOCK) {
        const rows = Math.min(BLOCK, values.length - start);
        block.set(values.subarray(start, start + rows));
        findBuckets(rows);
        tally(rows);
        bucketOf.set(buckets.subarray(0, rows), start);
      }
      return tallies.slice(0, STRIDE * (grid.discard + 1));
    },
    tallyAscending(values, grid) {
      useGrid(grid);
      for (let start = 0; start < values.length;) start = tallyRun(values, start);
      return tallies.slice(0, STRIDE * (grid.discard + 1));
    },
    gather(values, bucketOf, isWanted, into) {
      wanted.set(isWanted);
      for (let start = 0, to = 0; start < values.length; start += BLOCK) {
        const rows = Math.min(BLOCK, values.length - start);
        buckets.set(bucketOf.subarray(start, start + rows));
        to += gatherBlock(rows, values.subarray(start), into, to);
      }
    },
  };
}
