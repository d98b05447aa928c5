// One call of an LLM application, as a row: what was sent, what is measured of it, and what may be kept.
import { FLAGS } from "@/lib/core/answers/features";
import { hashOf } from "@/lib/core/answers/text";
import type { ColumnType } from "@/lib/core/checks/report";
import { shortened } from "@/lib/core/words";
import { mask } from "./mask";

export const TEXT_POLICIES = ["keep", "mask", "drop"] as const;
export type TextPolicy = (typeof TEXT_POLICIES)[number];

export const CALL_ROLES = { id: "id", time: "time", label: "feedback" };

/** Words have the type of an identifier, which the reader of tables leaves as it was written. */
export const CALL_TYPES = {
  id: "identifier",
  time: "time",
  prompt: "identifier",
  answer: "identifier",
  system_prompt: "identifier",
  model: "identifier",
  latency_ms: "numeric",
  input_tokens: "numeric",
  output_tokens: "numeric",
  finish_reason: "identifier",
  error: "identifier",
  tool_calls: "numeric",
  feedback: "numeric",
  refusal: "numeric",
  valid_json: "numeric",
  answer_length: "numeric",
  /** A bit for each of the probes' flags. */
  answer_flags: "numeric",
  /** Hashes, by which calls are still matched where no text is kept. */
  prompt_key: "numeric",
  system_key: "numeric",
} as const satisfies Record<string, ColumnType>;

/** A call's own columns, and those that a model's segments add to them. */
export function callSchema(segments: string[] = []): { name: string; type: (typeof CALL_TYPES)[keyof Call] }[] {
  const added = segments.filter((name) => !Object.hasOwn(CALL_TYPES, name));
  return [
    ...Object.entries(CALL_TYPES).map(([name, type]) => ({ name, type })),
    ...added.map((name) => ({ name, type: "identifier" as const })),
  ];
}

/** A table with none of these is not one of calls. */
export const TELLING_COLUMNS = ["prompt", "answer", "latency_ms"];

export type Call = {
  -readonly [Name in keyof typeof CALL_TYPES]?: (typeof CALL_TYPES)[Name] extends "numeric" ? number : string;
};

/** A call's value in a column of segments. */
export function segmentOf(call: Call, column: string): string | undefined {
  return Object.hasOwn(call, column) ? (call as Record<string, string | undefined>)[column] : undefined;
}

const WORDS = ["prompt", "answer", "system_prompt", "error"] as const;
const LONGEST_KEPT = 20_000;
const LONGEST_NAME = 200;
const NO_ERROR = /^(false|0|none|ok)$/i;
const FINISH_REASONS = new Map(
  Object.entries({ tool_call: "tool_calls", tool_use: "tool_calls", max_tokens: "length", end_turn: "stop" }),
);

/** A call as it is stored. A measure that it has already stands, so doing this twice changes nothing. */
export function prepareCall(sent: Call, policy: TextPolicy = "keep"): Call {
  const reason = sent.finish_reason?.toLowerCase().replaceAll("-", "_");
  const call: Call = {
    ...sent,
    model: sent.model && shortened(sent.model, LONGEST_NAME).toWellFormed(),
    finish_reason: reason && shortened(FINISH_REASONS.get(reason) ?? reason, LONGEST_NAME).toWellFormed(),
    error: sent.error && !NO_ERROR.test(sent.error) ? sent.error : undefined,
  };
  if (call.finish_reason === "content_filter") call.refusal ??= 1;
  const answer = sent.answer?.trim();
  if (answer && !call.error) {
    call.refusal ??= Number(FLAGS.refusals(answer));
    call.valid_json ??= FLAGS["answers that start like JSON"](answer) ? Number(isJson(answer)) : undefined;
    call.answer_length ??= answer.length;
    call.answer_flags ??= Object.values(FLAGS).reduce((bits, has, at) => bits | (Number(has(answer)) << at), 0);
  }
  for (const name of WORDS) {
    const text = call[name]?.trim().toWellFormed().replaceAll("\0", "");
    call[name] = text ? keepEnds(policy === "keep" ? text : mask(text)) : undefined;
  }
  if (call.prompt) call.prompt_key ??= hashOf(call.prompt);
  if (call.system_prompt) call.system_key ??= hashOf(call.system_prompt);
  if (policy !== "drop") return call;
  return { ...call, prompt: undefined, answer: undefined, system_prompt: undefined, error: call.error && "error" };
}

/** A question may stand before or after a long document. */
function keepEnds(text: string): string {
  if (text.length <= LONGEST_KEPT) return text;
  return `${text.slice(0, LONGEST_KEPT / 2)}…${text.slice(1 - LONGEST_KEPT / 2)}`.toWellFormed();
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
