import { sum } from "d3-array";
import { type Features, FLAGS, STYLE_WIDTH } from "./features";
import { gramOf, KERNELS, type KernelName, meansOf } from "./kernels";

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

/** One prompt's answers. For each of `count` splits in turn, `dealt` lists the `rest` of them that count as current. */
export interface Splits {
  pool: Features[];
  count: number;
  rest: number;
  dealt: Uint16Array;
}

export function emptySums(count: number): SplitSums {
  const zeros = (): Float64Array => new Float64Array(count);
  return {
    discrepancy: { wording: zeros(), opening: zeros(), shape: zeros(), answer: zeros() },
    traits: Array.from({ length: 1 + Object.keys(FLAGS).length }, zeros),
    style: new Float64Array((count + 1) * STYLE_WIDTH),
    novelty: zeros(),
    sameness: zeros(),
  };
}

export function addPrompt(sums: SplitSums, splits: Splits): SplitSums {
  addSimilarities(sums, splits);
  addShifts(sums, splits);
  return sums;
}

/** The rows' sums are the same in every split, so the pairs within the current side give the other pairs too. */
function addSimilarities(sums: SplitSums, splits: Splits): void {
  const { pool, count, rest, dealt } = splits;
  const [size, cut] = [pool.length, pool.length - rest];
  const closeness = new Float64Array(size ** 2);
  for (const name of Object.keys(KERNELS) as KernelName[]) {
    const gram = gramOf(pool, KERNELS[name]);
    const rows = Float64Array.from(pool, (_, i) => sum(gram.subarray(i * size, (i + 1) * size)));
    const all = sum(rows) / 2;
    const discrepancy = sums.discrepancy[name];
    for (let split = 0; split < count; split++) {
      const within = sumPairs(gram, size, dealt, split * rest, rest);
      const across = sumDealt(rows, dealt, split * rest, rest) - 2 * within;
      const { baseline, current, cross } = meansOf(all - within - across, within, across, cut, rest);
      discrepancy[split] += baseline + current - 2 * cross;
      if (name === "wording" && cut > 1 && rest > 1) sums.sameness[split] += current - baseline;
    }
    if (name !== "answer") for (let i = 0; i < gram.length; i++) closeness[i] += gram[i] / 3;
  }
  addNovelty(sums.novelty, closeness, splits);
}

function sumPairs(gram: Float64Array, size: number, dealt: Uint16Array, start: number, rest: number): number {
  let total = 0;
  for (let i = start + 1; i < start + rest; i++) {
    const row = dealt[i] * size;
    for (let j = start; j < i; j++) total += gram[row + dealt[j]];
  }
  return total;
}

function sumDealt(values: Float64Array, dealt: Uint16Array, start: number, rest: number): number {
  let total = 0;
  for (let i = start; i < start + rest; i++) total += values[dealt[i]];
  return total;
}

/** With each answer's neighbours in order, its nearest in the baseline is among the first few. */
function addNovelty(novelty: Float64Array, closeness: Float64Array, { pool, count, rest, dealt }: Splits): void {
  const size = pool.length;
  const neighbours = pool.map((_, i) =>
    Uint16Array.from(pool.keys()).sort((a, b) => closeness[i * size + b] - closeness[i * size + a]),
  );
  const lastCurrentIn = new Int32Array(size).fill(-1);
  for (let split = 0; split < count; split++) {
    const end = (split + 1) * rest;
    for (let i = end - rest; i < end; i++) lastCurrentIn[dealt[i]] = split;
    let total = 0;
    for (let i = end - rest; i < end; i++) {
      const near = neighbours[dealt[i]];
      let k = 0;
      while (lastCurrentIn[near[k]] === split) k++;
      total += 1 - closeness[dealt[i] * size + near[k]];
    }
    novelty[split] += total / rest;
  }
}

/**
 * Adds the current side's mean less the baseline's. That is the current answers' sum, scaled, less a share of the
 * whole pool's sum, so each split need only visit its current answers.
 */
function addShifts({ traits, style }: SplitSums, { pool, count, rest, dealt }: Splits): void {
  const cut = pool.length - rest;
  const share = 1 / cut + 1 / rest;
  const slots = pool.map((answer) => answer.style);
  const weights = Float64Array.from(slots, ({ length }) => share / Math.sqrt(length));
  for (let i = 0; i < dealt.length; i++) addStyle(style, (i / rest) | 0, slots[dealt[i]], weights[dealt[i]]);
  for (const each of slots) addStyle(style, count, each, 1 / cut / Math.sqrt(each.length));

  traits.forEach((shifts, trait) => {
    const values = Float64Array.from(pool, (answer) => answer.traits[trait]);
    if (values.every((value) => value === values[0])) return;
    const pooled = sum(values) / cut;
    for (let split = 0; split < count; split++) {
      shifts[split] += share * sumDealt(values, dealt, split * rest, rest) - pooled;
    }
  });
}

function addStyle(rows: Float64Array, row: number, slots: Uint16Array, weight: number): void {
  const start = row * STYLE_WIDTH;
  for (let i = 0; i < slots.length; i++) rows[start + slots[i]] += weight;
}
