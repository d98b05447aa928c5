import { type Histogram, SLOTS_PER_BIN, SLOTS_PER_FEATURE, type Workbench } from "./histogram";
import { type Branch, MISSING_BIN } from "./model";

export interface Sums {
  gradient: number;
  hessian: number;
}

export interface Split extends Omit<Branch, "child"> {
  gain: number;
  left: Sums;
}

export const LEAST_ROWS_IN_LEAF = 20;
/** L2 on a leaf's value. It keeps a leaf of near-certain rows from taking a huge step. */
export const LEAF_PENALTY = 1;
/** Pulls a rare category toward the middle. */
const CATEGORY_SMOOTHING = 10;

const ASCENDING = Uint8Array.from({ length: MISSING_BIN }, (_, bin) => bin);

/** The split that lowers the loss most, or null if none does. */
export function findSplit(histogram: Histogram, bench: Workbench, total: Sums, rows: number): Split | null {
  // As in LightGBM, rows are not counted but reckoned from their hessians, which saves a third of the sums.
  const perRow = total.hessian / rows;
  const least = (LEAST_ROWS_IN_LEAF - 0.5) * perRow;
  let best: Split | null = null;
  for (let feature = 0; feature < bench.binCounts.length; feature++) {
    const base = feature * SLOTS_PER_FEATURE;
    const categorical = bench.isCategorical[feature];
    const order = categorical ? categoriesByEffect(histogram, base, bench.binCounts[feature], perRow) : ASCENDING;
    const length = categorical ? order.length : bench.binCounts[feature];
    const hasMissing = histogram[base + MISSING_BIN * SLOTS_PER_BIN + 1] > 0;

    for (let missingLeft = 0; missingLeft <= Number(hasMissing); missingLeft++) {
      const cut = bestCut(histogram, base, order, length, total, least, missingLeft, best?.gain ?? 0);
      if (!cut) continue;
      best = {
        feature,
        gain: cut.gain,
        left: cut.left,
        left_bins: categorical ? [...order.subarray(0, cut.last + 1)] : cut.last,
        // With none to learn from, later missing values follow the majority.
        missing_left: hasMissing ? missingLeft === 1 : cut.left.hessian * 2 > total.hessian,
      };
    }
  }
  return best;
}

/** Moves the bins to the left one by one, and gives the best place to stop if its gain beats `toBeat`. */
function bestCut(
  histogram: Histogram,
  base: number,
  order: Uint8Array,
  length: number,
  total: Sums,
  leastHessian: number,
  missingLeft: number,
  toBeat: number,
): { last: number; gain: number; left: Sums } | null {
  const missing = base + MISSING_BIN * SLOTS_PER_BIN;
  const unsplit = total.gradient ** 2 / (total.hessian + LEAF_PENALTY);
  let gradient = missingLeft * histogram[missing];
  let hessian = missingLeft * histogram[missing + 1];
  let best = toBeat + unsplit;
  let last = -1;
  let bestGradient = 0;
  let bestHessian = 0;
  for (let i = 0; i < length; i++) {
    const slot = base + order[i] * SLOTS_PER_BIN;
    if (histogram[slot + 1] === 0) continue;
    gradient += histogram[slot];
    hessian += histogram[slot + 1];
    if (hessian < leastHessian) continue;
    if (total.hessian - hessian < leastHessian) break;
    const rest = total.gradient - gradient;
    const score =
      (gradient * gradient) / (hessian + LEAF_PENALTY) + (rest * rest) / (total.hessian - hessian + LEAF_PENALTY);
    if (score > best) {
      best = score;
      last = i;
      bestGradient = gradient;
      bestHessian = hessian;
    }
  }
  if (last < 0) return null;
  return { last, gain: best - unsplit, left: { gradient: bestGradient, hessian: bestHessian } };
}

/** In this order the best two groups of categories are a prefix and the rest (Fisher, 1958). */
function categoriesByEffect(histogram: Histogram, base: number, count: number, perRow: number): Uint8Array {
  const at = (bin: number, slot: number): number => histogram[base + bin * SLOTS_PER_BIN + slot];
  const effect = (bin: number): number => at(bin, 0) / (at(bin, 1) + CATEGORY_SMOOTHING);
  // Rarer ones always go right. The more categories there are, the more of the rare ones stand out by luck.
  const leastRows = Math.max(CATEGORY_SMOOTHING, count / 5);
  return ASCENDING.subarray(0, count)
    .filter((bin) => at(bin, 1) >= (leastRows - 0.5) * perRow)
    .sort((a, b) => effect(a) - effect(b));
}
