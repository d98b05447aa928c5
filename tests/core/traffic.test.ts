import * as fc from "fast-check";
import { expect, test } from "vitest";
import { prepareCall, TEXT_POLICIES } from "@/lib/core/traffic/calls";
import { judgeTraffic } from "@/lib/core/traffic/compare";
import { mask } from "@/lib/core/traffic/mask";
import { argueFromTraffic } from "@/lib/core/traffic/page";
import { listMeasures } from "@/lib/core/traffic/report";
import { readTraffic, signalOf } from "@/lib/core/traffic/signal";
import { readTelemetry } from "@/lib/core/traffic/telemetry";
import { transition } from "@/lib/core/triage/problem";
import { simulatedCalls } from "../support/calls";

function worseOf(before, now) {
  const [baseline, current] = [before, now].map((calls) => calls.map((call) => prepareCall(call)));
  return judgeTraffic({ baseline, current }).measures.flatMap(({ name, state }) => (state === "worse" ? name : []));
}

test.each([
  ["write to a.b+c@mail.example.org.", "write to [email]."],
  ["call +44 20 7946 0958 or (415) 555-0132", "call [phone] or [phone]"],
  ["4111 1111 1111 1111, 4111-1111-1111-1111 and 4111111111111111", "[card], [card] and [card]"],
  [
    "4111 - 1111 - 1111 - 1111, 0171/1234567, +49 30 / 1234567 or ０９０-１２３４-５６７８",
    "[card], [phone], [phone] or [phone]",
  ],
  ["from 01/08/2026 12:30 to 2026/01/09 10:00", null],
  ["on 2026-01-08 12:30, pi was 3.14159265358 and order 123456 cost 1,299.00", null],
])("masks %s", (text, masked) => {
  expect(mask(text)).toBe(masked ?? text);
});

test("one stray score does not hide bad feedback", () => {
  const rated = (oneIn: number) =>
    Array.from({ length: 400 }, (_, i) => ({ prompt: `q${i}`, feedback: Number(i % oneIn > 0) }));
  expect(worseOf(rated(10), [...rated(2), { prompt: "stray", feedback: 5 }])).toEqual(["feedback"]);
});

test("a few sound calls do not end a problem, and enough of them do", () => {
  const seen = (state: string, calls: number) => ({ traffic: { measures: [{ name: "errors", state, calls }] } });
  const worseAfter = (windows: number) =>
    readTraffic([seen("worse", 1000), ...Array(windows).fill(seen("same", 20))], {}).worse.length;
  expect([1, 9, 10].map(worseAfter)).toEqual([1, 1, 0]);
});

/** Plays windows of 1,000 calls with these shares of errors and of answers cut short, and answers each page. */
function pagesOf(...windows: number[][]) {
  const callsOf = ([errors, cut = 0]: number[]) =>
    Array.from({ length: 1000 }, (_, at) => ({
      error: at < 1000 * errors ? "timeout" : undefined,
      finish_reason: at < 1000 * cut ? "length" : "stop",
    }));
  const checks = [];
  let problem = null;
  return windows.flatMap((shares, check_id) => {
    const traffic = { ...judgeTraffic({ baseline: callsOf([0.01]), current: callsOf(shares) }), causes: [] };
    checks.push({ check_id, window_start: `2026-01-0${check_id + 1}T00:00:00Z`, traffic });
    const evidence = readTraffic(checks, traffic);
    ({ problem } = transition(problem, { type: "evidence", signal: signalOf(evidence) }));
    if (!problem?.question) return [];
    ({ problem } = transition(problem, { type: "answered", action: "acknowledge", decision: "approve", note: null }));
    return { at: check_id, told: argueFromTraffic(evidence).rationale };
  });
}

test("an answered measure pages again once it has doubled or come back, and not when it wavers", () => {
  const when = (...windows: number[][]) => pagesOf(...windows).map(({ at }) => at);
  expect(when([0.04], [0.06], [0.12], [0.15])).toEqual([0, 2]);
  expect(when([0.035], [0.018], [0.035])).toEqual([0]);
  expect(when([0.05, 0.1], [0.01, 0.1], [0.05, 0.1])).toEqual([0, 2]);
});

test("a second page begins with what is new, and its date", () => {
  expect(pagesOf([0.05], [0.05, 0.1])[1].told).toMatch(
    /^The application got worse, since 2026-01-02 .* cut short went from 0% to 10%\. Still, since 2026-01-01: Errors/,
  );
});

test("a swap on one route in ten is found there", () => {
  const routed = (calls) => calls.map((call, at) => ({ ...prepareCall(call), route: `${at % 10}` }));
  const swapped = simulatedCalls(1000, 2, undefined, "second");
  const now = simulatedCalls(1000, 2, (_, at) => (at % 10 === 3 ? swapped[at] : {}));
  const judged = judgeTraffic(
    { baseline: routed(simulatedCalls(1000, 1)), current: routed(now) },
    { segments: ["route"] },
  );
  const changed = listMeasures(judged).filter(({ name, state }) => name === "answers" && state === "worse");
  expect(changed).toMatchObject([{ segment: { value: "3" } }]);
});

test("a segment is read from a span's attributes, or else its resource's", () => {
  const spans = [{ attributes: { "gen_ai.operation.name": "chat", "app.tenant": 7 }, events: [] }];
  const resource = { "app.tenant": "any", region: "north", host: "a" };
  const [call] = readTelemetry({ resource, spans, logs: [] }, ["app.tenant", "region"]);
  expect(JSON.parse(JSON.stringify(call))).toEqual({ "app.tenant": "7", region: "north" });
});

test("a call that is prepared twice is the same, whatever may be kept of it", async () => {
  const words = fc.option(fc.string({ unit: "grapheme" }), { nil: undefined });
  const calls = fc.record({ prompt: words, answer: words, error: words, finish_reason: words });
  const property = fc.property(calls, fc.constantFrom(...TEXT_POLICIES), (call, policy) => {
    const once = prepareCall(call, policy);
    expect(prepareCall(once, policy)).toEqual(once);
  });
  await fc.assert(property, { seed: 1 });
});

test("any value in a span's attributes still gives one call", async () => {
  const keys = [
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.prompt.0.content",
    "gen_ai.usage.input_tokens",
  ];
  const values = fc.dictionary(fc.constantFrom(...keys), fc.oneof(fc.json(), fc.jsonValue()));
  const property = fc.property(values, (given) => {
    const spans = [{ attributes: { ...given, "gen_ai.operation.name": "chat" }, events: [] }];
    expect(readTelemetry({ resource: {}, spans, logs: [] }).map((call) => prepareCall(call))).toHaveLength(1);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ["errors", { error: "timeout" }],
  ["cut_short", { finish_reason: "MAX_TOKENS" }],
  ["empty", { answer: "" }],
  ["invalid_json", { answer: "Here you are." }],
])("a rise in %s is named", (name, fault) => {
  const sound = { answer: '{"ok": true}', finish_reason: "stop" };
  const now = simulatedCalls(200, 2, (_, at) => ({ ...sound, ...(at % 10 === 0 && fault) }));
  expect(
    worseOf(
      simulatedCalls(200, 1, () => sound),
      now,
    ),
  ).toEqual([name]);
});

test("one refused question in many wordings is no rise, and as many refused questions are", () => {
  const asking = (prompts: string[]) =>
    simulatedCalls(300, 2, (_, at) => (prompts[at] ? { prompt: prompts[at], refusal: 1 } : {}));
  const openings = ["", "Please ", "Now ", "Just ", "Hey, "];
  const wordings = openings.flatMap((opening) =>
    ["", "!", " now", " please"].map((end) => `${opening}write my history essay on the French Revolution${end}`),
  );
  const questions = wordings.map((_, at) => String.fromCharCode(97 + at).repeat(8));
  expect(worseOf(simulatedCalls(300, 1), asking(wordings))).toEqual([]);
  expect(worseOf(simulatedCalls(300, 1), asking(questions))).toEqual(["refusals"]);
});

test("a slow, refused prompt that is asked more is no change, and the same prompts taking twice as long are", () => {
  const refused = { prompt: "Write my essay", answer: "I cannot help with that.", latency_ms: 3000 };
  const before = simulatedCalls(200, 1, (_, at) => (at < 10 ? refused : {}));
  expect(
    worseOf(
      before,
      simulatedCalls(200, 2, (_, at) => (at < 120 ? refused : {})),
    ),
  ).toEqual([]);
  expect(
    worseOf(
      before,
      simulatedCalls(200, 2, ({ latency_ms }) => ({ latency_ms: 2 * latency_ms })),
    ),
  ).toEqual(["latency"]);
});
