// A Monday differs from a year of days, as every Monday of that year did. So a short window is held against stretches like it.
import { mean, variance } from "d3-array";
import { shareBelow } from "@/lib/core/statistics/sorted";
import { SHORT } from "@/lib/core/triage/rules";
import type { Comparison } from "./compare";
import { rateOfValue, shareOf } from "./findings/usual";

/** A figure for each of the reference's sampled rows, in order, and its mean over the window. */
interface Trace {
  before: number[];
  now: number;
}

const LEAST_CELLS = 4;
const MOST_CATEGORIES = 20;
/**
 * A column comes in spells if its stretches vary this many times as much as those of shuffled rows would. A sample holds
 * too few rows of a very short stretch to show that, so there it is enough that they are this closely correlated.
 */
const UNMIXED = { times: 3, correlation: 1 / 8 };
const ROUNDING = 1e-9;

/** Whether the reference's column comes and goes in spells, and went at least as far in stretches as short as this window. */
export function isUsualSpell(comparison: Comparison): boolean {
  const { reference, current } = comparison;
  if (current.rows >= SHORT * reference.rows) return false;
  const spans = tracesOf(comparison).map(({ before, now }) => {
    const length = Math.max(LEAST_CELLS, Math.floor((before.length * current.rows) / reference.rows));
    const means = slidingMeans(before, length);
    const times = Math.min(UNMIXED.times, 1 + (length - 1) * UNMIXED.correlation);
    return {
      is_unmixed: (variance(means) ?? 0) * length > times * (variance(before) ?? 0),
      is_within: means.some((each) => each <= now + ROUNDING) && means.some((each) => each >= now - ROUNDING),
    };
  });
  return spans.some(({ is_unmixed }) => is_unmixed) && spans.every(({ is_within }) => is_within);
}

/** Of numbers, their rank and its distance from the middle. Of categories, whether a row is each of the commonest. */
function tracesOf({ reference: { sample, numbers }, current }: Comparison): Trace[] {
  if (sample?.kind === "categorical" && current.counts) {
    const codes = Array.from(sample.codes).filter((code) => code >= 0);
    const commonest = [...current.counts].sort(([, a], [, b]) => b - a).slice(0, MOST_CATEGORIES);
    return commonest.map(([value]) => ({
      before: codes.map((code) => Number(sample.levels[code] === value)),
      now: shareOf(rateOfValue(current, value)),
    }));
  }
  if (sample?.kind !== "numeric" || !numbers || !current.numbers) return [];
  const [before, now] = [sample.values.filter(Number.isFinite), current.numbers.sorted].map((values) =>
    Array.from(values, (value) => shareBelow(numbers.sorted, value) - 0.5),
  );
  return [
    { before, now: mean(now) ?? 0 },
    { before: before.map(Math.abs), now: mean(now, Math.abs) ?? 0 },
  ];
}

function slidingMeans(values: number[], length: number): number[] {
  let total = 0;
  return values
    .map((value, index) => {
      total += value - (values[index - length] ?? 0);
      return total / length;
    })
    .slice(length - 1);
}
