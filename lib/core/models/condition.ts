import type { CheckStatus } from "@/lib/core/checks/report";
import type { Proposal } from "@/lib/core/runs/proposal";
import type { ApprovalStatus, RunStatus } from "@/lib/core/runs/run";

/** How a model stands, the most pressing first. */
export const CONDITIONS = [
  "awaiting_approval",
  "failed",
  "broken",
  "harmed",
  "escalated",
  "stale",
  "drifted",
  "acting",
  "running",
  "insufficient_data",
  "unchecked",
  "new_champion",
  "new_baseline",
  "harmless",
  "stable",
  "paused",
  "archived",
] as const;
export type Condition = (typeof CONDITIONS)[number];

export interface ConditionFacts {
  model: { state: "active" | "paused" | "archived"; champion_version: number | null; reference_id: number | null };
  /** The recent ones, oldest first. */
  checks: {
    id: number;
    status: CheckStatus;
    champion_version: number | null;
    reference_id: number | null;
    created_at: string;
  }[];
  /** The newest investigation. */
  run: {
    status: RunStatus;
    check_id: number | null;
    proposal: Pick<Proposal, "verdict" | "action" | "concern"> | null;
    approval: ApprovalStatus | null;
  } | null;
  awaits_approval: boolean;
  /** Whether rows that were expected are overdue. */
  silent: boolean;
}

export const LEAST_SILENCE_MS = 2 * 24 * 3600 * 1000;

export function conditionOf({ model, checks, run, awaits_approval, silent }: ConditionFacts, now: Date): Condition {
  if (awaits_approval) return "awaiting_approval";
  if (run?.status === "running" || run?.status === "acting") return run.status;
  if (model.state !== "active") return model.state;

  const last = checks.at(-1);
  if (silent || isOverdue(checks, now)) return "stale";
  if (!last) return "unchecked";

  const investigation = run?.check_id === last.id ? run : null;
  const { verdict, action, concern } = investigation?.proposal ?? {};
  if (investigation?.status === "failed") return "failed";
  if (last.status === "broken") return "broken";
  if (last.champion_version !== null && last.champion_version !== model.champion_version) return "new_champion";
  const accepted = action === "accept_baseline" && investigation?.approval === "approved";
  if (accepted || (last.reference_id !== null && last.reference_id !== model.reference_id)) return "new_baseline";
  // A problem that was already answered ends in IGNORE, and is a problem still.
  if (verdict === "RETRAIN" || concern?.kind === "harm") return "harmed";
  if (verdict === "ESCALATE" || concern) return "escalated";
  return last.status === "drifted" && verdict === "IGNORE" ? "harmless" : last.status;
}

/** Goes by the model's own rhythm: twice its longest recent gap, so that a weekend or a weekly batch is no alarm. */
function isOverdue(checks: ConditionFacts["checks"], now: Date): boolean {
  const times = checks.map(({ created_at }) => Date.parse(created_at));
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  const silence = now.getTime() - (times.at(-1) ?? now.getTime());
  return silence > Math.max(LEAST_SILENCE_MS, 2 * Math.max(...gaps));
}
