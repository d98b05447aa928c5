import { randomLcg } from "d3-random";

/** Draws from [0, 1). */
export type Random = () => number;

/** Every draw in the product is seeded, so that the same input always gives the same result. */
export function seededRandom(seed: number): Random {
  return randomLcg(seed);
}
