/** Holm's step-down: which tests are significant, with a chance of at most `alpha` that any is by luck. */
export function holm(pValues: number[], alpha: number): boolean[] {
  const ascending = pValues.toSorted((a, b) => a - b);
  const firstKept = ascending.find((p, rank) => p > alpha / (pValues.length - rank)) ?? Number.POSITIVE_INFINITY;
  return pValues.map((p) => p < firstKept);
}
