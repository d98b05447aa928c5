/** A model has at most one open problem about each: the rows that it is fed, how it does on them, and the versions beside it. */
export const TOPICS = ["data", "model", "versions"] as const;
export type Topic = (typeof TOPICS)[number];

export const VERDICTS = ["RETRAIN", "IGNORE", "ESCALATE"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const ACTIONS = ["retrain", "acknowledge", "accept_baseline", "promote", "rollback", "stop_canary"] as const;
export type Action = (typeof ACTIONS)[number];

export const DECISIONS = ["approve", "reject"] as const;
export type Decision = (typeof DECISIONS)[number];

/** A measured value that a proposal rests on, ready to print: `{ label: "MAE now", value: "77.6" }`. */
export interface Figure {
  label: string;
  value: string;
}

/** The label of the figure that an application's questionnaire adds to a page about its traffic. */
export const SECOND_OPINION = "Questionnaire";

/** What a question with no stored problem is about, so that a later run can tell whether it would ask the same again. */
export interface Concern {
  kind: "broken_data" | "incident" | "drift" | "estimated_harm" | "harm";
  /** The check at which it began. */
  since: number;
  /** The faults, incidents or columns that it is made of. */
  subjects: string[];
  /** At least 1, and larger when it is worse. */
  severity: number;
  rows: number;
}

/** What an investigation concludes. */
export interface Proposal {
  verdict: Verdict;
  /** What an approval authorises. IGNORE asks for nothing. */
  action: Action | null;
  /** The chance that it is right: for a retrain, that the challenger will pass the gate. */
  confidence: number;
  rationale: string;
  figures: Figure[];
  /** The stored problem whose question this is. */
  problem?: { id: number; topic: Topic };
  concern?: Concern;
  /** The logged name of the shadow or canary that it is about. */
  version?: string;
}

const ACTION_EFFECTS: Record<Action, string> = {
  retrain: "Train a challenger, compare it with the champion on the newest rows, and promote it only if it is better.",
  acknowledge: "Record that you have seen this. Nothing is trained or changed.",
  accept_baseline: "Make the current behaviour the baseline for later checks.",
  promote: "Make the challenger the champion.",
  rollback: "Restore the previous champion.",
  stop_canary: "Record that the canary is to be stopped, and tell your webhooks. Driftpen itself routes no traffic.",
};

export const NO_TRAINER =
  "The champion is your own model, and it has no trainer. Name one in its settings, or retrain it yourself and register the version.";

/** What Approve will do, in the words that the dashboard and the phone both show. */
export function effectOf(action: Action, lacksTrainer = false): string {
  return action === "retrain" && lacksTrainer
    ? `Record your decision, and train nothing. ${NO_TRAINER}`
    : ACTION_EFFECTS[action];
}
