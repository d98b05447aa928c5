import type { CheckStatus } from "@/lib/core/checks/report";
import type { Proposal } from "@/lib/core/investigations/proposal";
import type { ApprovalStatus, RunStatus } from "@/lib/core/investigations/run";
import { EVEN_ODDS } from "@/lib/core/triage/confidence";
import type { Reason } from "@/lib/core/triage/problem";

/** What a condition asks of a person. Only `well` says that the model was seen to be. */
export type Outlook = "waiting" | "troubled" | "busy" | "unjudged" | "well" | "resting";

/** How a model can stand, the most pressing first, with the words that people read for it. */
export const CONDITIONS = {
  awaiting_approval: { label: "Needs a decision", outlook: "waiting" },
  deploy_failed: { label: "Deploy failed", outlook: "troubled" },
  failed: { label: "Failed", outlook: "troubled" },
  unreachable: { label: "Unreachable", outlook: "troubled" },
  broken: { label: "Broken data", outlook: "troubled" },
  harmed: { label: "Harmed", outlook: "troubled" },
  escalated: { label: "Escalated", outlook: "troubled" },
  stale: { label: "Stale", outlook: "troubled" },
  drifted: { label: "Drifted", outlook: "troubled" },
  insufficient_data: { label: "Too little data", outlook: "troubled" },
  acting: { label: "Acting", outlook: "busy" },
  running: { label: "Investigating", outlook: "busy" },
  going_live: { label: "Not yet live", outlook: "busy" },
  unchecked: { label: "Unchecked", outlook: "unjudged" },
  new_champion: { label: "New champion", outlook: "unjudged" },
  new_baseline: { label: "New baseline", outlook: "unjudged" },
  harmless: { label: "Harmless drift", outlook: "well" },
  stable: { label: "Stable", outlook: "well" },
  paused: { label: "Paused", outlook: "resting" },
  archived: { label: "Archived", outlook: "resting" },
} satisfies Record<string, { label: string; outlook: Outlook }>;
export type Condition = keyof typeof CONDITIONS;
/** How many models are in each. */
export type ConditionCounts = Partial<Record<Condition, number>>;

const BY_URGENCY = Object.keys(CONDITIONS);

/** The most pressing is 0. */
export function urgencyOf(condition: Condition): number {
  return BY_URGENCY.indexOf(condition);
}

/**
 * Each is a record of what happened, and none is an incident, which a person can resolve while its cause lasts.
 * They name no model, check or version, so that most models of a large fleet share theirs.
 */
export interface ConditionFacts {
  state: "active" | "paused" | "archived";
  awaits_approval: boolean;
  /** The last try to read one of its feeds, or to probe it, failed. */
  unreachable: boolean;
  /** Rows that were expected are overdue. */
  silent: boolean;
  /** `kept` when its last run made a check, and `late` when the worker has not started the one that is due. */
  schedule: "failed" | "late" | "kept" | null;
  /** Of a version that was chosen, and is not known to score the rows yet. */
  deployment: "failed" | "unconfirmed" | null;
  /** The newest check's. */
  status: CheckStatus | null;
  has_new_champion: boolean;
  has_new_reference: boolean;
  /** When the recent checks were made, oldest first. Needed only after `LEAST_SILENCE_MS` with none. */
  check_times: string[];
  /** What its open problem is, answered or not. The model's own comes before its rows'. */
  problem: Reason | null;
  /** The newest investigation's, and whether that was of the newest check. */
  run_status: RunStatus | null;
  is_of_last_check: boolean;
  verdict: Proposal["verdict"] | null;
  confidence: number | null;
  action: Proposal["action"];
  concern: NonNullable<Proposal["concern"]>["kind"] | null;
  approval: ApprovalStatus | null;
}

const HARMS: NonNullable<ConditionFacts["problem"]>[] = [
  "harm",
  "outdone",
  "bad_promotion",
  "part_harm",
  "broken_rule",
  "worse_traffic",
];

export const LEAST_SILENCE_MS = 2 * 24 * 3600 * 1000;

/** The one answer that the dashboard, Telegram, MCP, Prometheus and the API all give. */
export function conditionOf(facts: ConditionFacts, now: Date): Condition {
  if (facts.state !== "active") return facts.state;
  if (facts.awaits_approval) return "awaiting_approval";
  if (facts.deployment === "failed") return "deploy_failed";
  if (facts.run_status === "running" || facts.run_status === "acting") return facts.run_status;
  if (facts.unreachable) return "unreachable";
  if (facts.schedule === "failed") return "failed";
  if (facts.silent || facts.schedule === "late") return "stale";
  if (facts.schedule !== "kept" && isOverdue(facts.check_times, now)) return "stale";
  const judged = judgementOf(facts);
  return facts.deployment && CONDITIONS[judged].outlook !== "troubled" ? "going_live" : judged;
}

export function needsAttention(condition: Condition): boolean {
  const { outlook } = CONDITIONS[condition];
  return outlook === "waiting" || outlook === "troubled";
}

/** What the newest check and its investigation came to, for a model that is still being watched. */
function judgementOf(facts: ConditionFacts): Condition {
  const { status } = facts;
  if (!status) return "unchecked";
  if (facts.has_new_champion) return status === "broken" ? status : "new_champion";

  const { run_status, verdict, confidence, action, concern, approval }: Partial<ConditionFacts> = facts.is_of_last_check
    ? facts
    : {};
  if (run_status === "failed") return "failed";
  if (status === "broken") return "broken";
  if (facts.problem && HARMS.includes(facts.problem)) return "harmed";
  if (facts.has_new_reference || (action === "accept_baseline" && approval === "approved")) return "new_baseline";
  // A problem that was already answered ends in IGNORE, and is a problem still.
  if (verdict === "RETRAIN" || concern === "harm") return "harmed";
  if ((verdict === "ESCALATE" && action !== "promote") || concern || facts.problem) return "escalated";
  // A dip that is not yet worth a page is ignored too, and is more likely harm than not.
  const isHarmless = verdict === "IGNORE" && (confidence ?? 1) >= EVEN_ODDS;
  return status === "drifted" && isHarmless ? "harmless" : status;
}

/** Goes by the model's own rhythm: twice its longest recent gap, so that a weekend or a weekly batch is no alarm. */
function isOverdue(checkTimes: string[], now: Date): boolean {
  const times = checkTimes.map(Date.parse);
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  const silence = now.getTime() - (times.at(-1) ?? now.getTime());
  return silence > Math.max(LEAST_SILENCE_MS, 2 * Math.max(...gaps));
}
