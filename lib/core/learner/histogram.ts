import { MISSING_BIN } from "./model";

/** For each feature and bin: the sum of gradients, the sum of hessians, and the count of rows. */
export type Histogram = Float64Array;

export const SLOTS_PER_BIN = 3;
export const SLOTS_PER_FEATURE = (MISSING_BIN + 1) * SLOTS_PER_BIN;

/** What a tree is grown on. */
export interface Workbench {
  bins: Uint8Array;
  /** The number of bins that each feature uses, besides the missing one. */
  binCounts: number[];
  isCategorical: boolean[];
  gradients: Float64Array;
  hessians: Float64Array;
}

/** This is where training spends its time. */
export function fillHistogram(histogram: Histogram, bench: Workbench, rows: Int32Array): void {
  const { bins, gradients, hessians } = bench;
  const width = bench.binCounts.length;
  histogram.fill(0);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const gradient = gradients[row];
    const hessian = hessians[row];
    for (let cell = row * width, end = cell + width, base = 0; cell < end; cell++, base += SLOTS_PER_FEATURE) {
      const slot = base + bins[cell] * SLOTS_PER_BIN;
      histogram[slot] += gradient;
      histogram[slot + 1] += hessian;
      histogram[slot + 2] += 1;
    }
  }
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
