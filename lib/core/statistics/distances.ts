/**
 * The Kolmogorov-Smirnov statistic (the widest gap between two cumulative distributions) and the Wasserstein-1
 * distance (the area between them), from one merge of two ascending arrays that are not empty.
 */
export function cumulativeDistances(a: Float64Array, b: Float64Array): { ks: number; wasserstein: number } {
  const [n, m] = [a.length, b.length];
  let [i, j, widest, area, gap] = [0, 0, 0, 0, 0];
  let previous = Math.min(a[0], b[0]);
  while (i < n && j < m) {
    const x = a[i];
    const y = b[j];
    const value = Math.min(x, y);
    // The gap counts only between distinct values, once every tie on both sides is passed.
    widest = Math.max(widest, gap * Number(value > previous));
    area += gap * (value - previous);
    // Without a branch, since which side comes next cannot be predicted.
    i += Number(x <= y);
    j += Number(y <= x);
    gap = Math.abs(i * m - j * n);
    previous = value;
  }
  while (i < n || j < m) {
    const value = i < n ? a[i++] : b[j++];
    if (value > previous) widest = Math.max(widest, gap);
    area += gap * (value - previous);
    gap = Math.abs(i * m - j * n);
    previous = value;
  }
  return { ks: widest / (n * m), wasserstein: area / (n * m) };
}
