/** One question's answers on the two sides. */
export interface PromptAnswers {
  prompt: string;
  expected?: string;
  baseline: string[];
  current: string[];
}

export interface Sides<Value> {
  baseline: Value;
  current: Value;
}

/** A probe that used to give its expected answer, and now mostly does not. */
export interface FailingProbe {
  prompt: string;
  expected: string;
  passes: Sides<{ passed: number; of: number }>;
  /** One of the answers that fail. */
  example: string;
}

export interface AnswersReport {
  status: "stable" | "drifted" | "insufficient_data";
  score: number | null;
  p_value: number | null;
  /** Null with one sample a prompt, which shows that something changed but not by how much. */
  effect: number | null;
  changes: string[];
  /** Those with answers on both sides, which alone are compared. */
  prompts: number;
  answers: Sides<number>;
  /** Over the answers whose prompt has an expected one. */
  pass_rate: Sides<number> | null;
  failing_probes: FailingProbe[];
}

/** A score above this alerts. */
export const ALERT_SCORE = 50;
export const CRITICAL_SCORE = 75;
