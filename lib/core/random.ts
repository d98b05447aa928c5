import { randomLcg } from "d3-random";

/** Draws from [0, 1). */
export type Random = () => number;

/** Every draw in the product is seeded, so that the same input always gives the same result. */
export function seededRandom(seed: number): Random {
  return randomLcg(seed);
}

/** Up to `most` of the numbers below `rows`, ascending: one drawn from each of `most` equal stretches. */
export function spreadSample(rows: number, most: number, seed = 1): Int32Array {
  const random = seededRandom(seed);
  const size = Math.min(rows, most);
  const edge = (i: number): number => Math.floor((i * rows) / size);
  const sample = new Int32Array(size);
  for (let i = 0; i < size; i++)
    sample[i] = size === rows ? i : edge(i) + Math.floor(random() * (edge(i + 1) - edge(i)));
  return sample;
}
