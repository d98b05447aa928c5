import { shuffler } from "d3-array";
import { type Random, seededRandom } from "@/lib/core/random";
import { type Features, STYLE_WIDTH } from "./features";
import type { Sides } from "./report";
import { addPrompt, emptySums, type SplitSums, type Splits } from "./split-sums";

/** The real split, at index 0, and 999 in which each prompt's labels are shuffled. */
export const SPLITS = 1000;
const SEED = 1;

/**
 * Past this many prompts, each has only a few splits of its own, and a split of the whole draws one from each prompt.
 * A prompt's real split is among those drawn from, so it stays exchangeable with them and the test stays exact.
 */
const MANY_PROMPTS = 200;
const OWN_SPLITS = 100;

/** One pass over the prompts, so the cost is linear in their number. */
export function sumSplits(prompts: Sides<Features[]>[]): SplitSums {
  const sums = emptySums(SPLITS);
  const random = seededRandom(SEED);
  for (const prompt of prompts) {
    if (prompts.length <= MANY_PROMPTS) addPrompt(sums, deal(prompt, SPLITS, random));
    else addDrawn(sums, deal(prompt, OWN_SPLITS, random), random);
  }
  return sums;
}

function deal({ baseline, current }: Sides<Features[]>, count: number, random: Random): Splits {
  const [pool, rest] = [[...baseline, ...current], current.length];
  const shuffle = shuffler(random);
  const order = new Uint16Array(pool.length);
  const dealt = new Uint16Array(count * rest);
  for (let split = 0; split < count; split++) {
    for (let i = 0; i < order.length; i++) order[i] = i;
    if (split > 0) shuffle(order);
    for (let i = 0; i < rest; i++) dealt[split * rest + i] = order[baseline.length + i];
  }
  return { pool, count, rest, dealt };
}

function addDrawn(sums: SplitSums, splits: Splits, random: Random): void {
  const own = addPrompt(emptySums(splits.count), splits);
  const drawn = new Uint16Array(SPLITS + 1);
  for (let split = 1; split < SPLITS; split++) drawn[split] = Math.floor(random() * splits.count);
  drawn[SPLITS] = splits.count;

  const ownSeries = seriesOf(own);
  seriesOf(sums).forEach((series, k) => {
    for (let split = 0; split < SPLITS; split++) series[split] += ownSeries[k][drawn[split]];
  });
  const slots = new Uint16Array(STYLE_WIDTH).map((_, slot) => slot);
  const used = slots.filter((slot) => own.style[splits.count * STYLE_WIDTH + slot] > 0);
  for (let row = 0; row <= SPLITS; row++) {
    const [to, from] = [row * STYLE_WIDTH, drawn[row] * STYLE_WIDTH];
    for (let i = 0; i < used.length; i++) sums.style[to + used[i]] += own.style[from + used[i]];
  }
}

function seriesOf({ discrepancy, traits, novelty, sameness }: SplitSums): Float64Array[] {
  return [...Object.values(discrepancy), ...traits, novelty, sameness];
}
