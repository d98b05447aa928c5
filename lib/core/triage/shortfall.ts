import { higherIsBetter, lossBeyondNoise, lossOf, valueWithLoss } from "@/lib/core/metrics/catalogue";
import { errorOf } from "@/lib/core/metrics/jackknife";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import type { Shortfall } from "./evidence";
import { LEAST_HARM, SURE } from "./rules";

type Level = Pick<Estimate, "value" | "scale">;

/** Whether a metric runs from 0 to 1, with 1 the best. */
export function isShare(metric: Metric): boolean {
  return higherIsBetter(metric) && metric !== "r2";
}

/**
 * The loss that shares are taken of, for a model whose metric is `expected`. A score below one half has less to lose
 * than its loss says, and the floor keeps a step from 0.999 to 0.998 from reading as a doubled loss.
 */
function usualLoss(metric: Metric, { value, scale }: Level): number {
  return isShare(metric) ? Math.max(LEAST_HARM, Math.min(value, 1 - value)) : (scale ?? lossOf(metric, value));
}

/** A change in a metric, as a share of the usual loss at `expected`. */
export function shareOfLoss(metric: Metric, change: number, expected: Level): number {
  return safeRatio(change, usualLoss(metric, expected));
}

export function shortfallOf(metric: Metric, now: Estimate, expected: Estimate, rows: number): Shortfall {
  const drop = lossBeyondNoise(metric, now) - lossBeyondNoise(metric, expected);
  const z = safeRatio(drop, Math.hypot(errorOf(now), errorOf(expected)));
  return { rows, now, expected: expected.value, share: shareOfLoss(metric, drop, expected), z };
}

/** A level with that share more of its usual loss. */
export function easedBy<Item extends Estimate>(share: number, metric: Metric, level: Item): Item {
  const { value, low, high } = level;
  const shift = valueWithLoss(metric, lossOf(metric, value) + share * usualLoss(metric, level), value) - value;
  return { ...level, value: value + shift, low: low + shift, high: high + shift };
}

export function isSurelyWorse(metric: Metric, now: Estimate, expected: Estimate): boolean {
  const { share, z } = shortfallOf(metric, now, expected, 0);
  return share > LEAST_HARM && z > SURE;
}

/** Evidence is stored as JSON, which has no infinity. */
export function safeRatio(part: number, whole: number): number {
  const MOST = 1000;
  return part === 0 ? 0 : Math.max(-MOST, Math.min(MOST, part / whole));
}
