import { emptyHistogram, fillHistogram, type Histogram, placeOf, subtractHistogram, type Workbench } from "./histogram";
import { markSides, type TreeNode } from "./model";
import { findSplit, LEAF_PENALTY, LEAST_ROWS_IN_LEAF, type Split, type Sums } from "./split";

interface Leaf {
  node: number;
  rows: Int32Array;
  sums: Sums;
  histogram: Histogram;
  split: Split | null;
}

/** The side of each bin, in the split being made. */
const sides = new Uint8Array(256);

/** Grows trees on one workbench, always splitting the leaf with most to gain, and reusing its buffers. */
export class TreeGrower {
  /** The gain of all splits so far, by feature. */
  readonly gains: number[];
  readonly #histograms: Histogram[];
  readonly #rows: Int32Array;
  readonly #spare: Int32Array;

  constructor(
    readonly bench: Workbench,
    readonly mostLeaves: number,
    readonly learningRate: number,
  ) {
    this.gains = bench.binCounts.map(() => 0);
    this.#histograms = Array.from({ length: mostLeaves }, () => emptyHistogram(bench));
    this.#rows = new Int32Array(bench.gradients.length);
    this.#spare = new Int32Array(bench.gradients.length);
  }

  /** Fits a tree to the workbench's gradients, and adds its output for each row to `raw`. */
  grow(raw: Float64Array): TreeNode[] {
    const tree: TreeNode[] = [];
    const leaves = [this.#root()];
    while (leaves.length < this.mostLeaves) {
      const best = leaves.reduce((a, b) => ((b.split?.gain ?? 0) > (a.split?.gain ?? 0) ? b : a));
      if (!best.split) break;
      const { gain, left: _, ...branch } = best.split;
      tree[best.node] = { ...branch, child: 2 * leaves.length - 1 };
      this.gains[branch.feature] += gain;
      leaves.splice(leaves.indexOf(best), 1, ...this.#divide(best, best.split, leaves.length));
    }
    for (const { node, rows, sums } of leaves) {
      const value = (-this.learningRate * sums.gradient) / (sums.hessian + LEAF_PENALTY);
      tree[node] = { value };
      addTo(raw, rows, value);
    }
    return tree;
  }

  #root(): Leaf {
    const rows = this.#rows;
    const { gradients, hessians } = this.bench;
    let gradient = 0;
    let hessian = 0;
    for (let row = 0; row < rows.length; row++) {
      rows[row] = row;
      gradient += gradients[row];
      hessian += hessians[row];
    }
    fillHistogram(this.#histograms[0], this.bench, rows);
    return this.#leaf(0, rows, { gradient, hessian }, this.#histograms[0]);
  }

  #divide(parent: Leaf, split: Split, leafCount: number): Leaf[] {
    markSides(split, sides, 0);
    const lefts = partition(parent.rows, ...placeOf(this.bench.words, split.feature), this.#spare);
    const { left } = split;
    const right = { gradient: parent.sums.gradient - left.gradient, hessian: parent.sums.hessian - left.hessian };
    const halves = [parent.rows.subarray(0, lefts), parent.rows.subarray(lefts)];
    const smaller = halves[0].length <= halves[1].length ? 0 : 1;
    const fresh = this.#histograms[leafCount];
    const mayGrow = leafCount + 1 < this.mostLeaves && halves[1 - smaller].length >= 2 * LEAST_ROWS_IN_LEAF;
    if (mayGrow) {
      fillHistogram(fresh, this.bench, halves[smaller]);
      subtractHistogram(parent.histogram, fresh, this.bench);
    }
    return [left, right].map((sums, side) =>
      this.#leaf(2 * leafCount - 1 + side, halves[side], sums, side === smaller ? fresh : parent.histogram, mayGrow),
    );
  }

  #leaf(node: number, rows: Int32Array, sums: Sums, histogram: Histogram, mayGrow = true): Leaf {
    const split =
      mayGrow && rows.length >= 2 * LEAST_ROWS_IN_LEAF ? findSplit(histogram, this.bench, sums, rows.length) : null;
    return { node, rows, sums, histogram, split };
  }
}

/** Moves the left rows to the front and counts them. Each side stays in order, so later passes read forwards. */
function partition(rows: Int32Array, column: Int32Array, shift: number, spare: Int32Array): number {
  let rights = 0;
  let i = 0;
  // Four are read before any is written, which halves the time: a read waits for the addresses of earlier writes.
  for (; i + 3 < rows.length; i += 4) {
    const a = rows[i];
    const b = rows[i + 1];
    const c = rows[i + 2];
    const d = rows[i + 3];
    const afterA = rights + sides[(column[a] >> shift) & 255];
    const afterB = afterA + sides[(column[b] >> shift) & 255];
    const afterC = afterB + sides[(column[c] >> shift) & 255];
    const afterD = afterC + sides[(column[d] >> shift) & 255];
    rows[i - rights] = spare[rights] = a;
    rows[i + 1 - afterA] = spare[afterA] = b;
    rows[i + 2 - afterB] = spare[afterB] = c;
    rows[i + 3 - afterC] = spare[afterC] = d;
    rights = afterD;
  }
  for (; i < rows.length; i++) {
    const row = rows[i];
    rows[i - rights] = spare[rights] = row;
    rights += sides[(column[row] >> shift) & 255];
  }
  rows.set(spare.subarray(0, rights), rows.length - rights);
  return rows.length - rights;
}

function addTo(raw: Float64Array, rows: Int32Array, value: number): void {
  for (let i = 0; i < rows.length; i++) raw[rows[i]] += value;
}
