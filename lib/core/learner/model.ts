import type { Target } from "@/lib/core/target";

/** Every value of a feature becomes one of at most 255 bins. This one holds the missing values and unseen levels. */
export const MISSING_BIN = 255;

/** How a feature is cut into bins: numbers by ascending upper edges, and categories by name. */
export type Binning = { name: string } & ({ edges: number[] } | { levels: string[] });

export type TreeNode = { value: number } | Branch;

export interface Branch {
  feature: number;
  /** For numbers, the last bin that goes left. For categories, all the bins that do. */
  left_bins: number | number[];
  missing_left: boolean;
  /** The index of the left child in the tree. The right one follows it. */
  child: number;
}

/** A fitted model, as plain JSON. */
export interface BoostedModel {
  target: Target;
  features: Binning[];
  /** One starting value for each output: a single one, or one a class when there are more than two. */
  baseline: number[];
  /** Round after round, a tree for each output. */
  trees: TreeNode[][];
  /** Each feature's share of the loss that all splits removed. */
  importance: number[];
}

/** Marks in `sides`, from `offset` on, each of the 256 bins with 0 if it goes left and 1 if it goes right. */
export function markSides(branch: Omit<Branch, "child">, sides: Uint8Array, offset: number): void {
  sides.fill(1, offset, offset + MISSING_BIN);
  if (typeof branch.left_bins === "number") sides.fill(0, offset, offset + branch.left_bins + 1);
  else for (const bin of branch.left_bins) sides[offset + bin] = 0;
  sides[offset + MISSING_BIN] = branch.missing_left ? 0 : 1;
}
