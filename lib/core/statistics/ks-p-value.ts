/** Up to this many steps the paths are counted. Past it, the limiting distribution is as good for any decision. */
const MOST_EXACT_STEPS = 400_000;

/** The chance that two samples of these sizes from one continuous distribution lie at least `ks` apart. */
export function ksPValue(ks: number, n: number, m: number): number {
  if (ks === 0) return 1;
  const steps = n * m * Math.min(1, 2 * ks) + n + m;
  return Math.min(1, steps <= MOST_EXACT_STEPS ? exact(ks, n, m) : asymptotic(ks, n, m));
}

/**
 * Walks the lattice of all orderings, and sums the chance of first leaving the band. Summing that, and not the chance
 * of staying inside, keeps a tiny p-value exact.
 */
function exact(ks: number, n: number, m: number): number {
  const edge = Math.round(ks * n * m);
  const reach = new Float64Array(m + 2);
  reach[0] = 1;
  let [left, first] = [0, 0];
  for (let i = 0; i <= n; i++) {
    const last = Math.min(m, Math.ceil((i * m + edge) / n));
    for (let j = first; j <= last; j++) {
      const here = reach[j];
      const remaining = n - i + m - j;
      if (Math.abs(i * m - j * n) >= edge) {
        left += here;
        reach[j] = 0;
        if (i * m > j * n) first = j + 1;
      } else if (remaining > 0) {
        reach[j + 1] += (here * (m - j)) / remaining;
        reach[j] = (here * (n - i)) / remaining;
      }
    }
  }
  return left;
}

/** Kolmogorov's series, with Stephens's (1970) correction for the sample size. */
function asymptotic(ks: number, n: number, m: number): number {
  const root = Math.sqrt((n * m) / (n + m));
  const scaled = (root + 0.12 + 0.11 / root) * ks;
  if (scaled < 0.2) return 1;
  let sum = 0;
  for (let k = 1; k <= 40; k++) sum += (k % 2 === 1 ? 2 : -2) * Math.exp(-2 * (k * scaled) ** 2);
  return sum;
}
