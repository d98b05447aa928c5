import { mean, sum } from "d3-array";
import type { Features } from "./features";
import { gramOf, KERNELS, type Kernel, similaritiesOf } from "./kernels";
import { ALERT_SCORE, CRITICAL_SCORE, type Sides } from "./report";
import { SPLITS } from "./splits";

export const SIGNIFICANT_P = 0.01;
const LEAST_EFFECT = 0.15;
const FULL_EFFECT = 0.6;
const LEAST_REPEATED_RESULTS = 0.1;

/** Above 50 only for a change that is both significant and large enough to see. */
export function scoreOf(p: number, effect: number | null): number {
  if (p > SIGNIFICANT_P || (effect !== null && effect < LEAST_EFFECT)) {
    const share = Math.min(1, Math.log(p) / Math.log(SIGNIFICANT_P), (effect ?? 1) / LEAST_EFFECT);
    return Math.floor(ALERT_SCORE * Math.abs(share));
  }
  const least = ALERT_SCORE + 1;
  // A change whose size is unknown alerts, but is never called critical.
  if (effect === null) {
    return Math.round(
      least + ((CRITICAL_SCORE - 1 - least) * Math.log(p / SIGNIFICANT_P)) / -Math.log(SPLITS * SIGNIFICANT_P),
    );
  }
  return Math.round(least + (100 - least) * Math.min(1, (effect - LEAST_EFFECT) / (FULL_EFFECT - LEAST_EFFECT)));
}

/** The size of the change: √(1 − cross / within), from 0 to 1. Null unless most prompts have several answers a side. */
export function effectOf(prompts: Sides<Features[]>[]): number | null {
  const repeated = prompts.filter(({ baseline, current }) => baseline.length > 1 && current.length > 1);
  if (repeated.length * 2 <= prompts.length) return null;
  const [wording, shape, answer] = [KERNELS.wording, KERNELS.shape, KERNELS.answer].map((k) => likeness(k, repeated));
  // Free text seldom repeats a result, and a ratio of two or three chance matches would be noise.
  const telling = answer.within < LEAST_REPEATED_RESULTS ? [wording, shape] : [wording, shape, answer];
  return Math.sqrt(Math.max(0, ...telling.map(({ within, cross }) => (within > 0 ? 1 - cross / within : 0))));
}

/** The mean similarity of two answers to a prompt: on the same side, and on opposite sides. */
export function likeness(kernel: Kernel, prompts: Sides<Features[]>[]): { within: number; cross: number } {
  const similarities = prompts.map(({ baseline, current }) => {
    const pool = [...baseline, ...current];
    return similaritiesOf(gramOf(pool, kernel), Uint16Array.from(pool.keys()), baseline.length);
  });
  return {
    within: mean(similarities, ({ baseline, current }) => (baseline + current) / 2) ?? 0,
    cross: mean(similarities, ({ cross }) => cross) ?? 0,
  };
}

/** Whether there are enough ways to shuffle for the real split, and its mirror image, to stand out. */
export function canReachSignificance(sizes: Sides<number>[]): boolean {
  return sum(sizes, ({ baseline, current }) => logChoose(baseline + current, current)) >= Math.log(2 / SIGNIFICANT_P);
}

export function logChoose(n: number, k: number): number {
  let total = 0;
  for (let i = 1; i <= k; i++) total += Math.log((n - k + i) / i);
  return total;
}
