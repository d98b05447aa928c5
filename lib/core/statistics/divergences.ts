import { type Bin, totals } from "./bins";

const SHARE_FLOOR = 0.0001;

/** The population stability index. Shares are floored, so that an empty bin gives a finite figure. */
export function psi(bins: Bin[]): number {
  return sumOverShares(bins, psiTerm);
}

export function psiTerm(reference: number, current: number): number {
  const [r, c] = [Math.max(reference, SHARE_FLOOR), Math.max(current, SHARE_FLOOR)];
  return (c - r) * Math.log(c / r);
}

/** The Jensen-Shannon distance in base 2: 0 for equal shares, and 1 for shares with no bin in common. */
export function jensenShannon(bins: Bin[]): number {
  return Math.sqrt(Math.min(1, Math.max(0, sumOverShares(bins, jensenShannonTerm))));
}

export function jensenShannonTerm(reference: number, current: number): number {
  const part = (share: number, other: number): number =>
    share === 0 ? 0 : (share * Math.log2((2 * share) / (share + other))) / 2;
  return part(reference, current) + part(current, reference);
}

function sumOverShares(bins: Bin[], term: (reference: number, current: number) => number): number {
  const total = totals(bins);
  return bins.reduce((sum, bin) => sum + term(bin.reference / total.reference, bin.current / total.current), 0);
}
