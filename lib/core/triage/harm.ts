import { lossOf } from "@/lib/core/metrics/catalogue";
import { measure } from "@/lib/core/metrics/measure";
import type { History, Stretch } from "./history";
import { rowsIn, testWindows } from "./stretches";

export function findHarm(history: History): Stretch | null {
  const { metric, target, champion } = history;
  const last = testWindows(history).at(-1);
  const bar = champion.bar?.metrics[metric];
  if (!last || !bar) return null;
  const { labels, predictions } = rowsIn(history, last);
  const now = measure(target, labels, predictions).metrics[metric];
  if (!now) return null;
  const drop = lossOf(metric, now.value) - lossOf(metric, bar.value);
  return drop > Math.hypot(now.high - now.low, bar.high - bar.low) / 2 ? last : null;
}
