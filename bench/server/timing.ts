import { quantile } from "d3-array";

export interface Times {
  median: number;
  p95: number;
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function summarise(times: number[]): Times {
  const [median = Number.NaN, p95 = Number.NaN] = [0.5, 0.95].map((share) => quantile(times, share));
  return { median, p95 };
}

export function describeTimes({ median, p95 }: Times): string {
  return `${median.toFixed(1)} ms (p95 ${p95.toFixed(1)})`;
}
