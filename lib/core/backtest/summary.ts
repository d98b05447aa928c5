import { formatMetric, lossOf, metricName } from "@/lib/core/metrics/catalogue";
import { shareOfLoss } from "@/lib/core/triage/shortfall";
import { counted } from "@/lib/core/words";
import type { AgentStep } from "./agent-path";
import type { Backtest, Policy } from "./backtest";

export const POLICY_LABELS: Record<Policy, string> = {
  never: "Never retrain",
  every_window: "Retrain every window",
  psi_rule: "Retrain at PSI > 0.2",
  schedule: "Retrain on a timetable",
  agent: "Driftpen's agent",
};

/** Below this share of the loss, a ratio of gains is a ratio of noise. */
const LEAST_GAIN = 0.02;

/** The agent's gain over never retraining, as a share of every-window's. Null where retraining gains nothing. */
export function gainKept({ metric, policies: { never, every_window, agent } }: Backtest): number | null {
  if (never.mean === null || every_window.mean === null || agent.mean === null) return null;
  const [stale, eager, ours] = [never.mean, every_window.mean, agent.mean].map((value) => lossOf(metric, value));
  return shareOfLoss(metric, stale - eager, { value: never.mean }) >= LEAST_GAIN
    ? (stale - ours) / (stale - eager)
    : null;
}

/** "What would this have done for me?", in a sentence. */
export function headline(result: Backtest): string {
  const { metric, policies, windows } = result;
  const kept = gainKept(result);
  const paged = `The agent would have paged you ${counted(policies.agent.pages, "time")} in ${counted(windows.length, "window")}`;
  if (kept !== null) return `${paged}, and kept ${Math.round(100 * kept)}% of the gain of retraining on every one.`;
  const [ours, stale] = [policies.agent.mean, policies.never.mean].map((value) => formatMetric(metric, value));
  return `${paged}. Retraining on every one gains nothing here. The agent's ${metricName(metric)} is ${ours}, against ${stale} for never retraining.`;
}

export function describeLeftOut({ left_out }: Pick<Backtest, "left_out">): string {
  return left_out.length > 0
    ? `A backtest cannot read text or embeddings, and does without ${left_out.join(", ")}.`
    : "";
}

/** What came of a page. */
export function outcomeOf({ action, promoted }: AgentStep): string {
  if (action === "retrain") return promoted ? "promoted" : "challenger rejected";
  if (action === "accept_baseline") return "new reference";
  return action === "rollback" ? "rolled back" : "acknowledged";
}
