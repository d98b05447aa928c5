import { shuffler, sum } from "d3-array";
import { seededRandom } from "@/lib/core/random";
import { type Features, FLAGS, STYLE_WIDTH } from "./features";
import { gramOf, KERNELS, type KernelName, similaritiesOf } from "./kernels";
import type { Sides } from "./report";

/** The real split, at index 0, and 999 in which each prompt's labels are shuffled. */
export const SPLITS = 1000;
const SEED = 1;

/** Each array has a value for every split, summed over the prompts. */
export interface SplitSums {
  /** The squared maximum mean discrepancy under each kernel. */
  discrepancy: Record<KernelName, Float64Array>;
  /** The shift in each trait: the log length, and then the flags. */
  traits: Float64Array[];
  /** A row of `STYLE_WIDTH` for each split, and one more. A split's shift in style is its row less that last one. */
  style: Float64Array;
  /** How far the current answers are from their nearest baseline answers. */
  novelty: Float64Array;
  /** How much more alike in wording the current answers are than the baseline's. */
  sameness: Float64Array;
}

/** One pass over the prompts, so the cost is linear in their number. */
export function sumSplits(prompts: Sides<Features[]>[]): SplitSums {
  const zeros = (): Float64Array => new Float64Array(SPLITS);
  const sums: SplitSums = {
    discrepancy: { wording: zeros(), opening: zeros(), shape: zeros(), answer: zeros() },
    traits: Array.from({ length: 1 + Object.keys(FLAGS).length }, zeros),
    style: new Float64Array((SPLITS + 1) * STYLE_WIDTH),
    novelty: zeros(),
    sameness: zeros(),
  };
  const shuffle = shuffler(seededRandom(SEED));
  for (const { baseline, current } of prompts) {
    const pool = [...baseline, ...current];
    const real = Uint16Array.from(pool.keys());
    const orders = Array.from({ length: SPLITS }, (_, split) => (split === 0 ? real : shuffle(real.slice())));
    addSimilarities(sums, pool, orders, baseline.length);
    addShifts(sums, pool, orders, baseline.length);
  }
  return sums;
}

function addSimilarities(sums: SplitSums, pool: Features[], orders: Uint16Array[], cut: number): void {
  const closeness = new Float64Array(pool.length ** 2);
  const hasPairs = cut > 1 && pool.length - cut > 1;
  for (const name of Object.keys(KERNELS) as KernelName[]) {
    const gram = gramOf(pool, KERNELS[name]);
    const discrepancy = sums.discrepancy[name];
    for (let split = 0; split < SPLITS; split++) {
      const { baseline, current, cross } = similaritiesOf(gram, orders[split], cut);
      discrepancy[split] += baseline + current - 2 * cross;
      if (name === "wording" && hasPairs) sums.sameness[split] += current - baseline;
    }
    if (name !== "answer") for (let i = 0; i < gram.length; i++) closeness[i] += gram[i] / 3;
  }
  for (let split = 0; split < SPLITS; split++) sums.novelty[split] += noveltyOf(closeness, orders[split], cut);
}

function noveltyOf(closeness: Float64Array, order: Uint16Array, cut: number): number {
  let total = 0;
  for (let i = cut; i < order.length; i++) {
    let nearest = 0;
    for (let j = 0; j < cut; j++) nearest = Math.max(nearest, closeness[order[i] * order.length + order[j]]);
    total += 1 - nearest;
  }
  return total / (order.length - cut);
}

/**
 * Adds the current side's mean less the baseline's. That is the current answers' sum, scaled, less a share of the
 * whole pool's sum, so each split need only visit its current answers.
 */
function addShifts({ traits, style }: SplitSums, pool: Features[], orders: Uint16Array[], cut: number): void {
  const share = 1 / cut + 1 / (pool.length - cut);
  for (let split = 0; split < SPLITS; split++) {
    for (let i = cut; i < pool.length; i++) addStyle(style, split, pool[orders[split][i]], share);
  }
  for (const answer of pool) addStyle(style, SPLITS, answer, 1 / cut);

  traits.forEach((shifts, trait) => {
    const values = pool.map((answer) => answer.traits[trait]);
    if (values.every((value) => value === values[0])) return;
    const pooled = sum(values) / cut;
    for (let split = 0; split < SPLITS; split++) {
      let current = 0;
      for (let i = cut; i < pool.length; i++) current += values[orders[split][i]];
      shifts[split] += share * current - pooled;
    }
  });
}

function addStyle(rows: Float64Array, row: number, { style }: Features, share: number): void {
  const weight = share / Math.sqrt(style.length);
  for (let i = 0; i < style.length; i++) rows[row * STYLE_WIDTH + style[i]] += weight;
}
