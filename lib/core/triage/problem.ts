// A problem opens, is answered, worsens, and closes when the evidence says so. The server and the backtest both run this.
import type { Action, Decision } from "@/lib/core/investigations/proposal";
import { WORSE } from "./rules";

export type Reason =
  | "fault"
  | "incident"
  | "bad_promotion"
  | "outdone"
  | "harm"
  | "estimated_harm"
  | "unjudged_drift"
  | "part_harm"
  | "broken_rule"
  | "better_version"
  | "worse_canary"
  | "changed_answers"
  | "worse_traffic";

/** What the evidence shows to be wrong, and what a person could do about it. */
export interface Signal {
  reason: Reason;
  action: Action;
  /** The check at which it began. */
  since: number;
  /** The faults, incidents or classes that it is made of. */
  subjects: string[];
  /** The loss beyond what is expected, as a share of that; and the least that this surely is, where it is clear harm. */
  size: number;
  least_size: number;
  /** The most that the newest rows leave room for, where they have labels. */
  most_size?: number;
  /** Those of each thing that is wrong, where they have no common unit. */
  sizes?: Record<string, { size: number; least_size: number }>;
  /** Of versions: what else there is to ask, once this has been answered. */
  next?: Signal;
  /** It is too late to ask, since the newest rows show no harm; or too early, since the remedy is not known yet. */
  is_quiet?: boolean;
  /** The check at which each harmed segment, decision or rule began to be so; and the newest check that was read. */
  parts?: {
    since: Record<string, number>;
    through: number;
    /** Those that are news whenever they are found, however long ago they began, such as the user's own rules. */
    always_news?: string[];
  };
}

export interface Answer {
  /** The remedies that have been turned down or carried out. */
  actions: Action[];
  subjects: string[];
  size: number;
  sizes?: Signal["sizes"];
  /** The harmed parts that it covers, and the newest check that the person had seen. */
  parts?: { names: string[]; through: number };
  decision: Decision;
  note: string | null;
}

export interface Problem {
  signal: Signal;
  /** What a person is being asked. Null while the answer stands. */
  question: Action | null;
  answer: Answer | null;
}

export type ProblemEvent =
  /** A null signal: the evidence shows nothing wrong. */
  | { type: "evidence"; signal: Signal | null }
  /** A rejection, or an approval whose action has been carried out. One that was cancelled or failed is no event. */
  | { type: "answered"; action: Action; decision: Decision; note: string | null }
  /** The challenger lost. The harm is known, and another retrain may be proposed on new evidence. */
  | { type: "tried" }
  | { type: "answer_taken_back" };

export interface Transition {
  /** Null once it has closed. */
  problem: Problem | null;
  /** `ask`: there is a new question, in the place of any other. `refresh`: the same one has newer evidence. */
  effect: "ask" | "refresh" | "withdraw" | null;
}

export function transition(problem: Problem | null, event: ProblemEvent): Transition {
  const asked = problem?.question ?? null;
  const next = event.type === "evidence" ? withSignal(problem, event.signal) : problem && withEvent(problem, event);
  const question = next?.question ?? null;
  if (question === null) return { problem: next, effect: asked && event.type === "evidence" ? "withdraw" : null };
  return { problem: next, effect: question === asked ? "refresh" : "ask" };
}

function withSignal(problem: Problem | null, signal: Signal | null): Problem | null {
  if (!signal) return null;
  if (signal.reason === "worse_canary" || signal.reason === "better_version") return withVersions(problem, signal);
  const given = problem?.answer && !hasOutgrown(signal, problem.answer) ? problem.answer : null;
  // An answer to a spike must not cover whatever lesser harm follows once the spike has passed.
  const answer = given && {
    ...given,
    size: Math.min(given.size, WORSE * (signal.most_size ?? given.size)),
    parts: given.parts && { ...given.parts, names: namesOf(signal) },
  };
  const since = Math.min(signal.since, problem?.signal.since ?? signal.since);
  // Any answer shows that the person knows, so only another remedy is news.
  const isSettled = answer && (signal.action === "acknowledge" || answer.actions.includes(signal.action));
  const isWithheld = signal.is_quiet && problem?.question !== signal.action;
  return { signal: { ...signal, since }, answer, question: isSettled || isWithheld ? null : signal.action };
}

/** Versions come and go apart, so an answer about one outlasts the news of another. */
function withVersions(problem: Problem | null, first: Signal): Problem {
  const answer = problem?.answer ?? null;
  const since = Math.min(first.since, problem?.signal.since ?? first.since);
  for (let signal: Signal | undefined = first; signal; signal = signal.next) {
    const answered = answer?.actions.includes(signal.action) ? answer.subjects : [];
    const subjects = signal.subjects.filter((name) => !answered.includes(name));
    if (subjects.length > 0) return { signal: { ...signal, since, subjects }, answer, question: signal.action };
  }
  return { signal: { ...first, since }, answer, question: null };
}

function namesOf({ parts }: Signal): string[] {
  return Object.keys(parts?.since ?? {});
}

function hasOutgrown({ subjects, least_size, sizes = {}, parts }: Signal, answer: Answer): boolean {
  // Parts that fell together are one problem, though the smaller ones take longer to show it.
  const { names = [], through = -Infinity } = answer.parts ?? {};
  const hasNewPart = Object.entries(parts?.since ?? {}).some(
    ([name, since]) => (since > through || parts?.always_news?.includes(name)) && !names.includes(name),
  );
  const hasGrown = Object.entries(answer.sizes ?? {}).some(
    ([name, { size }]) => size > 0 && sizes[name]?.least_size > WORSE * size,
  );
  return (
    hasNewPart ||
    hasGrown ||
    least_size > WORSE * answer.size ||
    subjects.some((subject) => !answer.subjects.includes(subject))
  );
}

function withEvent(problem: Problem, event: Exclude<ProblemEvent, { type: "evidence" }>): Problem {
  const { signal, answer: earlier } = problem;
  if (event.type === "answer_taken_back") return { signal, answer: null, question: signal.action };
  // With no ledger to fill again, a retrain that was proposed for harm alone has had its try.
  const tried = signal.reason === "harm" ? signal.action : "acknowledge";
  const given = event.type === "tried" ? ({ action: tried, decision: "approve", note: null } as const) : event;
  const answer = {
    actions: [...new Set([...(earlier?.actions ?? []), given.action])],
    subjects: [...new Set([...(earlier?.subjects ?? []), ...signal.subjects])],
    size: Math.max(earlier?.size ?? 0, signal.size),
    sizes: signal.sizes,
    parts: signal.parts && { names: namesOf(signal), through: signal.parts.through },
    decision: given.decision,
    note: given.note,
  };
  return { signal, answer, question: null };
}
