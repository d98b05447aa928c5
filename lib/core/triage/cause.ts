import type { CheckReport } from "@/lib/core/checks/report";
import { metricName } from "@/lib/core/metrics/catalogue";
import { findHarm } from "./harm";
import type { History } from "./history";

/** Why a check, or the arrival of labels, opens an investigation; or null. A model with no champion has no history. */
export function findCause(history: History | null, report: CheckReport): string | null {
  if (report.status === "broken") return "The data is broken.";
  if (history && findHarm(history)) return `The model's ${metricName(history.metric)} is worse than its bar.`;
  return report.status === "drifted" ? "The inputs drifted." : null;
}
