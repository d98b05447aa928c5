import { type Bin, totals } from "./bins";
import { chiSquareTail } from "./tails";

const LEAST_EXPECTED = 5;

/** Pearson's test that both sides share one distribution over the bins, with no continuity correction. */
export function chiSquare(bins: Bin[]): { statistic: number; p: number } {
  return testCells(bins, (seen, expected) => (seen - expected) ** 2 / expected);
}

/**
 * The p-value of the likelihood-ratio test of the same thing, which one row in a rare bin does not sway as it does
 * Pearson's. Williams's (1976) correction keeps it from running high over many small bins.
 */
export function gTest(bins: Bin[]): number {
  const sizes = bins.map(({ reference, current }) => reference + current).filter((size) => size > 0);
  const { reference, current } = totals(bins);
  const rows = reference + current;
  const unevenness = (parts: number[]): number => parts.reduce((sum, part) => sum + rows / part, -1);
  const correction = 1 + (unevenness(sizes) * unevenness([reference, current])) / (6 * rows * (sizes.length - 1));
  return chiSquareTail(testCells(bins, likelihoodTerm).statistic / correction, sizes.length - 1);
}

function likelihoodTerm(seen: number, expected: number): number {
  return seen === 0 ? 0 : 2 * seen * Math.log(seen / expected);
}

/** The p-value of `hits` in `rows` being the same rate on both sides. */
export function rateTest(reference: [hits: number, rows: number], current: [hits: number, rows: number]): number {
  const bins = [
    { label: "hit", reference: reference[0], current: current[0] },
    { label: "miss", reference: reference[1] - reference[0], current: current[1] - current[0] },
  ];
  return testCells(bins, likelihoodTerm).p;
}

/** Merges neighbouring bins until the smaller side expects a few rows in each, so that the tests above hold. */
export function poolRareBins(bins: Bin[]): Bin[] {
  const { reference, current } = totals(bins);
  const least = (LEAST_EXPECTED * (reference + current)) / Math.min(reference, current);
  const pooled: Bin[] = [];
  for (const bin of bins) {
    const open = pooled.at(-1);
    if (open && open.reference + open.current < least) Object.assign(open, totals([open, bin]));
    else pooled.push({ ...bin });
  }
  return pooled;
}

function testCells(bins: Bin[], term: (seen: number, expected: number) => number): { statistic: number; p: number } {
  const filled = bins.filter((bin) => bin.reference + bin.current > 0);
  const total = totals(filled);
  let statistic = 0;
  for (const { reference, current } of filled) {
    const share = (reference + current) / (total.reference + total.current);
    statistic += term(reference, share * total.reference) + term(current, share * total.current);
  }
  return { statistic, p: chiSquareTail(statistic, filled.length - 1) };
}
