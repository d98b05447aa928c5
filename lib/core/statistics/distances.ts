/**
 * The Kolmogorov-Smirnov statistic (the widest gap between two cumulative distributions) and the Wasserstein-1
 * distance (the area between them), from one merge of two ascending arrays that are not empty.
 */
export function cumulativeDistances(a: Float64Array, b: Float64Array): { ks: number; wasserstein: number } {
  const n = a.length;
  const m = b.length;
  let i = 0;
  let j = 0;
  let widest = 0;
  let area = 0;
  let gap = 0;
  let previous = Math.min(a[0], b[0]);
  while (i < n || j < m) {
    const value = j === m || (i < n && a[i] < b[j]) ? a[i] : b[j];
    area += (gap / (n * m)) * (value - previous);
    // The gap counts only once every tie on both sides is passed.
    i = pastTies(a, i, value);
    j = pastTies(b, j, value);
    gap = Math.abs(i * m - j * n);
    if (gap > widest) widest = gap;
    previous = value;
  }
  return { ks: widest / (n * m), wasserstein: area };
}

function pastTies(sorted: Float64Array, start: number, value: number): number {
  let at = start;
  if (at === sorted.length || sorted[at] !== value) return at;
  while (at + 256 < sorted.length && sorted[at + 256] === value) at += 256;
  while (at + 16 < sorted.length && sorted[at + 16] === value) at += 16;
  while (at < sorted.length && sorted[at] === value) at++;
  return at;
}
