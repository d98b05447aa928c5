import { rateTest } from "@/lib/core/statistics/homogeneity";
import type { Bar } from "./bar";
import type { LostClass } from "./evidence";
import type { History, Stretch } from "./history";

/** A class that the champion never found much of cannot be lost. */
const LEAST_RECALL = 0.25;
/** Of its former rate. */
const REMNANT = 0.2;
const CHANCE = 1e-4;

type Rate = [hits: number, rows: number];

/** Whether a rate has fallen to a remnant, beyond chance. */
export function hasCollapsed(before: Rate, now: Rate): boolean {
  return now[0] / now[1] <= (REMNANT * before[0]) / before[1] && before[0] > 0 && rateTest(before, now) < CHANCE;
}

/** A class that the champion has all but stopped finding. A small one can go without moving any overall metric. */
export function findLostClass(history: History, bar: Bar, { start, end }: Stretch): LostClass | null {
  const { labels, predictions, target } = history;
  if (target.task === "regression") return null;
  const rates = target.classes.map((): Rate => [0, 0]);
  for (let row = start; row < end; row++) {
    const rate = rates[labels[row]];
    if (!rate || Number.isNaN(predictions.predicted[row])) continue;
    rate[0] += Number(predictions.predicted[row] === labels[row]);
    rate[1]++;
  }
  for (const { name, rows, recall } of bar.classes) {
    const now = rates[target.classes.indexOf(name)];
    if (!now || recall === null || recall < LEAST_RECALL) continue;
    if (hasCollapsed([Math.round(recall * rows), rows], now)) {
      return { name, rows: now[1], recall: now[0] / now[1], bar_recall: recall };
    }
  }
  return null;
}
