import { deviation, mean, sum } from "d3-array";
import { type Features, STYLE_WIDTH } from "./features";
import type { Sides } from "./report";
import { SPLITS, sumSplits } from "./splits";

/** Sums of the same terms in another order differ in their last bits. */
const TIE = 1e-9;

export interface TestResult {
  p: number;
  /** The real split's z-scores, which say what moved. */
  z: { traits: number[]; sameness: number; wording: number; opening: number; answer: number };
}

/**
 * Whether the two sides could be samples of one model. Eight statistics are standardised over the splits and joined
 * by a soft maximum, so that one test is sensitive to whichever moves. The real split's rank is the p-value.
 */
export function permutationTest(prompts: Sides<Features[]>[]): TestResult {
  const sums = sumSplits(prompts);
  const traits = sums.traits.map(standardised);
  const sameness = standardised(sums.sameness);
  const perSplit = (value: (split: number) => number): Float64Array => new Float64Array(SPLITS).map((_, s) => value(s));

  const style = perSplit((s) => squaredShift(sums.style, s));
  const behaviour = perSplit((s) => sum(traits, (trait) => trait[s] ** 2));
  const spread = perSplit((s) => sameness[s] ** 2);
  const { wording, opening, shape, answer } = sums.discrepancy;
  const statistics = [wording, opening, answer, shape, style, behaviour, sums.novelty, spread].map(standardised);

  const joined = perSplit((s) => sum(statistics, (z) => Math.exp(z[s] / 2)));
  const [real] = joined;
  return {
    p: joined.filter((value) => value >= real * (1 - TIE)).length / SPLITS,
    z: {
      traits: traits.map(([z]) => z),
      sameness: sameness[0],
      wording: statistics[0][0],
      opening: statistics[1][0],
      answer: statistics[2][0],
    },
  };
}

/** A statistic that no shuffle moves says nothing, and becomes zero. */
function standardised(values: Float64Array): Float64Array {
  const centre = mean(values) ?? 0;
  const spread = deviation(values) ?? 0;
  return values.map((value) => (spread > TIE ? (value - centre) / spread : 0));
}

function squaredShift(rows: Float64Array, split: number): number {
  let total = 0;
  for (let i = 0; i < STYLE_WIDTH; i++) total += (rows[split * STYLE_WIDTH + i] - rows[SPLITS * STYLE_WIDTH + i]) ** 2;
  return total;
}
