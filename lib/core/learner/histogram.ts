import { MISSING_BIN } from "./model";

/** For each feature and bin: the sum of gradients, and the sum of hessians. */
export type Histogram = Float64Array;

export const SLOTS_PER_BIN = 2;
export const SLOTS_PER_FEATURE = (MISSING_BIN + 1) * SLOTS_PER_BIN;

/** What a tree is grown on. */
export interface Workbench {
  /** From `packBins`. */
  words: Int32Array[];
  /** The number of bins that each feature uses, besides the missing one. */
  binCounts: number[];
  isCategorical: boolean[];
  gradients: Float64Array;
  hessians: Float64Array;
}

const SLOTS_PER_WORD = 4 * SLOTS_PER_FEATURE;

/** Bins as columns of words, four features to a word: one read serves four, and their sums fit the fastest cache. */
export function packBins(bins: Uint8Array, rows: number, width: number): Int32Array[] {
  const words = Array.from({ length: Math.ceil(width / 4) }, () => new Int32Array(rows));
  for (let feature = 0; feature < width; feature++) {
    const [column, shift] = placeOf(words, feature);
    for (let row = 0; row < rows; row++) column[row] |= bins[row * width + feature] << shift;
  }
  return words;
}

/** A row's bin is `(column[row] >> shift) & 255`. */
export function placeOf(words: Int32Array[], feature: number): [column: Int32Array, shift: number] {
  return [words[feature >> 2], 8 * (feature & 3)];
}

export function emptyHistogram({ words }: Workbench): Histogram {
  return new Float64Array(words.length * SLOTS_PER_WORD);
}

/** Since it is a constant, the compiler knows its place and length, and the inner loop runs a fifth faster. */
const wordSums = new Float64Array(SLOTS_PER_WORD);

export function fillHistogram(histogram: Histogram, { words, gradients, hessians }: Workbench, rows: Int32Array): void {
  words.forEach((column, index) => {
    wordSums.fill(0);
    sumWords(column, gradients, hessians, rows);
    histogram.set(wordSums, index * SLOTS_PER_WORD);
  });
}

/**
 * This is where training spends its time. Written as a loop over the four, it takes half as long again. The next row is
 * read before this one's sums are written, since a read may have to wait for the addresses of earlier writes.
 */
function sumWords(column: Int32Array, gradients: Float64Array, hessians: Float64Array, rows: Int32Array): void {
  const last = rows.length - 1;
  if (last < 0) return;
  let row = rows[0];
  let nextWord = column[row];
  for (let i = 0; i <= last; i++) {
    const gradient = gradients[row];
    const hessian = hessians[row];
    const word = nextWord;
    row = rows[Math.min(i + 1, last)];
    nextWord = column[row];
    addToBin(word & 255, gradient, hessian);
    addToBin(256 + ((word >> 8) & 255), gradient, hessian);
    addToBin(512 + ((word >> 16) & 255), gradient, hessian);
    addToBin(768 + (word >>> 24), gradient, hessian);
  }
}

function addToBin(bin: number, gradient: number, hessian: number): void {
  wordSums[2 * bin] += gradient;
  wordSums[2 * bin + 1] += hessian;
}

/** Turns a parent's histogram into its larger child's, so that only the smaller child's rows are ever read. */
export function subtractHistogram(parent: Histogram, child: Histogram, { binCounts }: Workbench): void {
  for (let feature = 0; feature < binCounts.length; feature++) {
    const base = feature * SLOTS_PER_FEATURE;
    for (let slot = base, end = base + binCounts[feature] * SLOTS_PER_BIN; slot < end; slot++)
      parent[slot] -= child[slot];
    for (let slot = base + MISSING_BIN * SLOTS_PER_BIN; slot < base + SLOTS_PER_FEATURE; slot++)
      parent[slot] -= child[slot];
  }
}
