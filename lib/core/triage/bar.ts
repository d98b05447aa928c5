import { extent } from "d3-array";
import { higherIsBetter, lossOf } from "@/lib/core/metrics/catalogue";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { measure } from "@/lib/core/metrics/measure";
import type { ClassScores, Estimate, Performance } from "@/lib/core/metrics/performance";
import { takeScored } from "@/lib/core/metrics/rows";
import type { History, Stretch } from "./history";
import { scoreRows } from "./shortfall";
import { labelledIn, rowsIn, spanOf, testWindows } from "./stretches";

/** What the champion is held to. */
export interface Bar {
  estimate: Estimate;
  classes: ClassScores[];
  /** Rows before this one set the bar, and cannot be judged by it. */
  until: number;
}

const HOUR = 3_600_000;
const HOURS_IN_WEEK = 168;
const WEEK = HOURS_IN_WEEK * HOUR;
const ROWS_FOR_BAR = 500;
const MOST_WINDOWS_FOR_CYCLE = 7;

/** The champion's own bar; or, where it came with none, its performance on the first mature windows. */
export function findBar(history: History): Bar | null {
  const from = (performance: Performance | null, until: number): Bar | null => {
    const estimate = performance?.metrics[history.metric];
    return estimate ? { estimate, classes: performance.classes, until } : null;
  };
  const own = from(history.champion.bar, 0);
  const stretch = own ? null : firstWindows(history);
  if (!stretch) return own;
  const { labels, predictions } = rowsIn(history, stretch);
  return from(measure(history.target, labels, predictions), stretch.end);
}

/** Enough windows for a firm figure and a whole week; or, until there are that many, all but the newest. */
function firstWindows(history: History): Stretch | null {
  const windows = testWindows(history);
  let usable: Stretch | null = null;
  for (let count = 1; count < windows.length; count++) {
    const stretch = spanOf(windows.slice(0, count));
    if (!hasEnoughLabels(history.target, rowsIn(history, stretch).labels)) continue;
    usable = stretch;
    const wholeCycle = count >= MOST_WINDOWS_FOR_CYCLE || !(durationOf(history, stretch) < WEEK);
    if (wholeCycle && labelledIn(history, stretch).length >= ROWS_FOR_BAR) break;
  }
  return usable;
}

/**
 * The bar for one stretch. If that covers only part of the week, and the same hours were harder in the reference,
 * the bar is eased in proportion: a weekend is compared with weekends.
 */
export function likeWithLike(history: History, bar: Estimate, stretch: Stretch): Estimate {
  const { times, reference, metric } = history;
  if (!times || !(durationOf(history, stretch) < WEEK && durationOf(history, reference) >= WEEK)) return bar;
  const hourOf = (time: number): number => Math.floor(time / HOUR) % HOURS_IN_WEEK;
  const hours = new Set(times.subarray(stretch.start, stretch.end).map(hourOf));
  const alike = labelledIn(history, reference).filter((row) => hours.has(hourOf(times[row])));
  const scored = { ...history, features: { rows: 0, columns: [] } };
  const [part, whole] = [takeScored(scored, alike), rowsIn(scored, reference)].map((rows) => scoreRows(history, rows));
  if (!part || !whole) return bar;
  const harder = lossOf(metric, part.estimate.value) / lossOf(metric, whole.estimate.value);
  if (!(harder > 1)) return bar;
  const ease = (value: number): number =>
    higherIsBetter(metric) ? Math.max(0, 1 - (1 - value) * harder) : value * harder;
  return { value: ease(bar.value), low: ease(bar.low), high: ease(bar.high) };
}

/** NaN where the rows have no times. */
function durationOf({ times }: History, { start, end }: Stretch): number {
  const [first, last] = extent(times?.subarray(start, end) ?? []);
  return first === undefined ? Number.NaN : last - first;
}
