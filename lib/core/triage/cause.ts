import type { CheckReport } from "@/lib/core/checks/report";
import type { History } from "./history";
import { summariseInputs } from "./inputs";
import { readPerformance } from "./performance";
import { describeInputs, describePerformance } from "./sentences";

/** Why a check, or the arrival of labels, opens an investigation; or null. A model with no champion has no history. */
export function findCause(history: History | null, report: CheckReport): string | null {
  const { status } = report;
  const inputs = describeInputs(summariseInputs(report, [{ id: 0, status }]));
  if (status === "broken") return inputs;
  const performance = history && readPerformance(history);
  if (performance?.harm?.clear || performance?.harm?.relapse) return describePerformance(performance);
  return status === "drifted" ? inputs : null;
}
