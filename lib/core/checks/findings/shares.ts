import { type ColumnProfile, usableCount } from "@/lib/core/checks/profile";
import { rateTest } from "@/lib/core/statistics/homogeneity";
import { countAtMost, countEqual } from "@/lib/core/statistics/sorted";

/** Some hits among some rows. */
export type Rate = [hits: number, rows: number];

/** A finding calls data broken, so chance must be far from explaining it, even over hundreds of columns. */
export const BEYOND_CHANCE = 1e-6;

export function shareOf([hits, rows]: Rate): number {
  return rows === 0 ? 0 : hits / rows;
}

export function hasRisen(before: Rate, now: Rate): boolean {
  return shareOf(now) > shareOf(before) && rateTest(before, now) < BEYOND_CHANCE;
}

export function rateOfValue(profile: ColumnProfile, value: number | string): Rate {
  const { numbers, counts } = profile;
  if (numbers) return [countEqual(numbers.sorted, Number(value)), numbers.sorted.length];
  return [counts?.get(String(value)) ?? 0, usableCount(profile)];
}

/** The values that take at least this share of an ascending array, the commonest first. */
export function commonValues(sorted: Float64Array, leastShare: number): number[] {
  const step = Math.max(1, Math.floor(leastShare * sorted.length));
  const found: { value: number; count: number }[] = [];
  for (let at = step - 1; at < sorted.length; at = countAtMost(sorted, sorted[at]) + step - 1) {
    const count = countEqual(sorted, sorted[at]);
    if (count >= leastShare * sorted.length) found.push({ value: sorted[at], count });
  }
  return found.sort((a, b) => b.count - a.count).map(({ value }) => value);
}
