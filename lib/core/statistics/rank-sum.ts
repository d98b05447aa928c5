import { normalTail } from "./tails";

/**
 * The Mann-Whitney test on two ascending arrays, corrected for ties. `auc` is the chance that a value of `b` is above
 * one of `a`, and `p` is two-sided.
 */
export function rankSum(a: Float64Array, b: Float64Array): { auc: number; p: number } {
  const [n, m] = [a.length, b.length];
  let [i, j, above, ties] = [0, 0, 0, 0];
  while (i < n || j < m) {
    const value = j === m || (i < n && a[i] < b[j]) ? a[i] : b[j];
    const firstI = i;
    const firstJ = j;
    while (i < n && a[i] === value) i++;
    while (j < m && b[j] === value) j++;
    const tied = i - firstI + j - firstJ;
    above += ((j - firstJ) * (firstI + i)) / 2;
    ties += tied * tied * tied - tied;
  }
  const total = n + m;
  const variance = ((n * m) / 12) * (total + 1 - ties / (total * (total - 1)));
  const z = variance > 1e-9 ? Math.abs(above - (n * m) / 2) / Math.sqrt(variance) : 0;
  return { auc: above / (n * m), p: 2 * normalTail(z) };
}
