import { measure } from "@/lib/core/metrics/measure";
import type { Performance } from "@/lib/core/metrics/performance";
import { loadHistory } from "./load-history";
import type { HistoryPlan } from "./plan";

export interface WindowScore {
  /** The share of the window's rows that have a label. */
  coverage: number;
  performance: Performance | null;
}

/**
 * How the plan's champion did on its windows' labelled rows. The history that `weighWindow` reads would not do: it
 * samples a large window, hides provisional labels, and is predicted by the present champion.
 */
export async function scoreWindow(plan: HistoryPlan): Promise<WindowScore> {
  const features = plan.champion.artifact ? plan.features : [];
  const { target, labels, predictions } = await loadHistory({ ...plan, features, reference: { paths: [], stride: 1 } });
  const labelled = labels.reduce((count, label) => count + Number(!Number.isNaN(label)), 0);
  if (labelled === 0) return { coverage: 0, performance: null };
  return { coverage: labelled / labels.length, performance: measure(target, labels, predictions) };
}
