// Reads calls out of spans and logs, by the conventions of OpenTelemetry's GenAI, OpenInference, OpenLLMetry and the AI SDK.
import type { Call } from "./calls";

export type Attributes = Record<string, unknown>;
type Maybe<Fields> = { [Key in keyof Fields]?: Fields[Key] | null };

type Span = { attributes: Attributes; events: { name?: string | null; attributes: Attributes }[] } & Maybe<{
  spanId: string;
  name: string;
  startTimeUnixNano: number;
  endTimeUnixNano: number;
  status: Maybe<{ code: number | string; message: string }>;
}>;
type Log = { attributes: Attributes } & Maybe<{ spanId: string; eventName: string; body: unknown }>;

/** What one service sent. */
export interface Telemetry {
  resource: Attributes;
  spans: Span[];
  logs: Log[];
}

/** Agents, tools and embeddings have spans too, and an agent's repeats the content of its calls. */
const CALLS = new Set<unknown>(["chat", "text_completion", "generate_content", "completion"]);
const ERROR_STATUS = new Set<unknown>([2, "STATUS_CODE_ERROR"]);
const GOOD_LABEL = /^(good|positive|thumbs.?up|pass(ed)?|correct|relevant|helpful|true|yes)$/i;
const BAD_LABEL = /^(bad|negative|thumbs.?down|fail(ed)?|incorrect|not.?relevant|unhelpful|false|no)$/i;

/** What each span and log says of a call, in the order in which they came. Those about other things give nothing. */
export function readTelemetry({ resource, spans, logs }: Telemetry, segments: string[] = []): Call[] {
  const events = spans.flatMap(({ spanId, events }) =>
    events.map((event) => ({ ...event, spanId, eventName: event.name })),
  );
  const calls = spans
    .filter(isCall)
    .map((span) => ({ ...readSegments({ ...resource, ...span.attributes }, segments), ...readSpan(span) }));
  return [...calls, ...[...events, ...logs].flatMap((log) => readLog(log) ?? [])];
}

function readSegments(attributes: Attributes, names: string[]): Record<string, string> {
  const given = names.filter((name) => ["string", "number", "boolean"].includes(typeof attributes[name]));
  return Object.fromEntries(given.map((name) => [name, String(attributes[name]).toWellFormed().replaceAll("\0", "")]));
}

function isCall({ attributes: has, name }: Span): boolean {
  const operation = has["gen_ai.operation.name"] ?? has["llm.request.type"];
  if (operation !== undefined) return CALLS.has(operation);
  if (has["openinference.span.kind"] !== undefined) return has["openinference.span.kind"] === "LLM";
  return has["gen_ai.request.model"] !== undefined || /^ai\.\w+\.do(Generate|Stream)$/.test(name ?? "");
}

function readSpan({ spanId, attributes, startTimeUnixNano: start, endTimeUnixNano: end, status }: Span): Call {
  const first = (...keys: string[]): unknown => keys.map((key) => attributes[key]).find((value) => value != null);
  const content = readContent(attributes);
  const reasons = first("gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason");
  const hasFailed = ERROR_STATUS.has(status?.code) || attributes["error.type"] !== undefined;
  return {
    ...content,
    id: spanId ?? undefined,
    time: start && start > 0 && start < 2 ** 63 ? new Date(start / 1e6).toISOString() : undefined,
    latency_ms: start && end && end >= start ? Math.round((end - start) / 1e4) / 100 : undefined,
    model: textOf(
      first("gen_ai.response.model", "llm.model_name", "ai.response.model", "gen_ai.request.model", "ai.model.id"),
    ),
    input_tokens: numberOf(
      first(
        "gen_ai.usage.input_tokens",
        "gen_ai.usage.prompt_tokens",
        "llm.token_count.prompt",
        "ai.usage.inputTokens",
      ),
    ),
    output_tokens: numberOf(
      first(
        "gen_ai.usage.output_tokens",
        "gen_ai.usage.completion_tokens",
        "llm.token_count.completion",
        "ai.usage.outputTokens",
      ),
    ),
    finish_reason: textOf([reasons].flat()[0]) ?? content.finish_reason,
    error: hasFailed ? (textOf(attributes["error.type"]) ?? (status?.message || "error")) : undefined,
  };
}

function readLog({ spanId, eventName, attributes, body }: Log): Call | undefined {
  const id = spanId ?? undefined;
  const fields = fieldsOf(parsed(body ?? attributes["gen_ai.event.content"] ?? attributes));
  switch (eventName || attributes["event.name"]) {
    case "gen_ai.system.message":
      return { id, system_prompt: wordsOf(fields) };
    case "gen_ai.user.message":
      return { id, prompt: wordsOf(fields) };
    case "gen_ai.choice":
      return fields.index ? undefined : { id, ...readAnswer({ ...fields, ...fieldsOf(fields.message) }) };
    case "gen_ai.client.inference.operation.details":
      return { id, ...readContent(attributes) };
    case "gen_ai.evaluation.result": {
      const label = String(attributes["gen_ai.evaluation.score.label"]);
      const ofLabel = GOOD_LABEL.test(label) ? 1 : BAD_LABEL.test(label) ? 0 : undefined;
      const feedback = numberOf(attributes["gen_ai.evaluation.score.value"]) ?? ofLabel;
      return feedback === undefined ? undefined : { id, feedback };
    }
  }
}

/** A conversation's prompt is the last thing that its user said. */
function readContent(attributes: Attributes): Call {
  const messages = (...keys: string[]): Attributes[] => keys.flatMap((key) => listOf(attributes, key));
  const input = messages("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages");
  const [
    output = { content: attributes["ai.response.text"], tool_calls: parsed(attributes["ai.response.toolCalls"]) },
  ] = messages("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion");
  const system = input.find(({ role }) => role === "system" || role === "developer");
  return {
    prompt: wordsOf(input.findLast(({ role = "user" }) => role === "user")),
    system_prompt: wordsOf(system ?? { parts: parsed(attributes["gen_ai.system_instructions"]) }),
    ...readAnswer(output),
  };
}

function readAnswer(message: Attributes): Call {
  const parts = [message.parts].flat().map(fieldsOf);
  const listed = Array.isArray(message.tool_calls) ? message.tool_calls.length : 0;
  const tool_calls = listed + parts.filter(({ type }) => type === "tool_call").length;
  const refused = textOf(message.refusal ?? parts.find(({ type }) => type === "refusal")?.content);
  const answer = wordsOf(message) ?? refused;
  return {
    answer,
    refusal: refused ? 1 : undefined,
    tool_calls: answer || tool_calls > 0 ? tool_calls : undefined,
    finish_reason: textOf(message.finish_reason),
  };
}

/** A list of messages, whether it is one attribute or is spread over many, such as `KEY.0.message.role`. */
function listOf(attributes: Attributes, key: string): Attributes[] {
  const whole = parsed(attributes[key]);
  if (Array.isArray(whole)) return whole.map(fieldsOf);
  if (typeof whole === "string") return [{ content: whole }];
  const messages = new Map<number, Attributes & { parts: unknown[]; tool_calls: unknown[] }>();
  for (const [name, value] of Object.entries(attributes)) {
    const [, index, field] =
      (name.startsWith(key) && /^\.(\d+)\.(?:message\.)?(.+)$/.exec(name.slice(key.length))) || [];
    if (!field) continue;
    const message = messages.getOrInsertComputed(Number(index), () => ({ parts: [], tool_calls: [] }));
    if (/^tool_calls\..*\.name$/.test(field)) message.tool_calls.push(value);
    else if (field.endsWith(".message_content.text")) message.parts.push({ text: value });
    else if (["role", "content", "finish_reason", "refusal"].includes(field)) message[field] = value;
  }
  return [...messages].sort(([a], [b]) => a - b).map(([, message]) => message);
}

function wordsOf({ content, parts }: Attributes = {}): string | undefined {
  const texts = [content ?? parts].flat().map((part) => {
    const { type = "text", text, content: inner } = fieldsOf(part);
    return textOf(part) ?? (String(type).endsWith("text") ? textOf(text ?? inner) : undefined);
  });
  return texts.filter(Boolean).join("\n") || undefined;
}

function parsed(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function fieldsOf(value: unknown): Attributes {
  return value instanceof Object ? (value as Attributes) : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function numberOf(value: unknown): number | undefined {
  const number = typeof value === "number" ? value : Number(textOf(value));
  return Number.isFinite(number) ? number : undefined;
}
