import type { CheckReport } from "@/lib/core/checks/report";
import { findCause } from "@/lib/core/triage/cause";
import { loadHistory } from "./load-history";
import type { HistoryPlan } from "./plan";

export interface Weighing {
  /** Why the plan's last window calls for an investigation, if it does. */
  cause: string | null;
  estimated_metric: number | null;
}

export async function weighWindow({
  plan,
  report,
}: {
  plan: HistoryPlan | null;
  report: CheckReport;
}): Promise<Weighing> {
  const history = plan && (await loadHistory(plan));
  return { cause: findCause(history, report), estimated_metric: null };
}
