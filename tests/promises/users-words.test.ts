import { once } from "node:events";
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { csvFormat, csvFormatBody } from "d3-dsv";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { takeInWatchedFiles } from "@/lib/features/intake/watched-folders";
import { checkpoints, checkpointValues, checkpointWrites } from "@/lib/platform/db/schema/checkpoints";
import { withConnection } from "@/lib/platform/tables/duckdb";
import { startServer } from "@/lib/surfaces/server/start";
import { simulatedCalls } from "@/tests/support/calls";
import { testContext, testEnvironment } from "@/tests/support/context";
import { temporaryFolder } from "@/tests/support/folders";
import { startProvider } from "@/tests/support/llm";
import { messages } from "@/tests/support/messages";
import { apiClient, testServer } from "@/tests/support/server";
import { eventually, pair, testBotApi } from "@/tests/support/telegram";

const MARKER = "zanzibar";
const [TRIAGE, DESK] = ["/api/models/triage", "/api/models/desk"];
const SIGNAL = new AbortController().signal;

/** `query` is a few short phrases that come again, and the last two are new where there are new topics. */
const tickets = (count, seed, newShare = 0) =>
  messages(count, seed, newShare).map(({ message }, i) => ({
    message: `${MARKER} ${message}`,
    query: `${MARKER} ${["fees", "limits", "app", "loans", "rent"][i % (newShare ? 5 : 3)]}`,
    plan: ["free", "plus", "team"][i % 3],
    age: 20 + ((i * 7) % 41),
    urgent: i % 3 === 0 ? "yes" : "no",
  }));

/** An LLM that reads all the evidence that it is offered about this model, and then concludes. */
const curious =
  (model: () => string) =>
  ({ tools, messages: said }) => {
    if (tools.includes("give_critique")) return { calls: [{ name: "give_critique", args: { missing: [] } }] };
    if (tools.includes("give_verdict"))
      return { calls: [{ name: "give_verdict", args: { verdict: "ESCALATE", rationale: "It looks so." } }] };
    if (said.some(({ role }) => role === "tool")) return "Enough.";
    const args = tools.includes("search_history") ? { model: model() } : {};
    const telling = tools.filter((name) => !/search|all_models|investigation|registry/.test(name));
    return { calls: telling.map((name) => ({ name, args })) };
  };

test("users' words reach no channel, LLM, log, metric or checkpoint", async () => {
  const [hooks, lines, folder] = [[], [], temporaryFolder()];
  const receiver = createServer(async (request, response) => {
    hooks.push(await text(request));
    response.end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => receiver.close().closeAllConnections());
  let asked = "";
  const mind = await startProvider(
    "openai",
    curious(() => asked),
  );
  onTestFinished(mind.close);
  const bot = await testBotApi(() => ctx.clock().getTime());
  const { ctx, advance } = await testContext(
    testEnvironment({
      telegram: bot.settings,
      webhooks: { ops: { url: `http://127.0.0.1:${receiver.address().port}`, secret: "a-secret-for-tests-only" } },
      providers: { mind: mind.provider },
      default_provider: "mind",
      watched_folders: [{ path: folder, model: "triage", settle_seconds: 0 }],
    }),
  );
  ctx.log = pino({ level: "debug" }, { write: (line) => lines.push(line) });
  const server = await startServer(ctx, { host: "127.0.0.1", port: 0 });
  onTestFinished(server.close);
  const api = apiClient(server.url);
  await pair(api, bot, 11, "ada");

  const saved = [];
  const told = (words: string) =>
    eventually(() => {
      advance(1000);
      ctx.signals.announce("jobs");
      return [hooks, bot.messages].every((heard) => JSON.stringify(heard).includes(words));
    });
  async function check(path: string, rows) {
    await api.post(`${path}/batches`, rows);
    const { check } = await api.post(`${path}/checks`);
    asked = path.split("/").at(-1);
    await api.post("/api/ask", { question: `What is wrong with ${asked}?` });
    for (const table of [checkpoints, checkpointValues, checkpointWrites])
      saved.push(...(await ctx.db.select().from(table)).flatMap(Object.values).map(String));
    return check;
  }

  await api.post("/api/models", { name: "triage", task: "classification", columns: { label: "urgent" } });
  await api.put(`${TRIAGE}/reference`, tickets(300, 1));
  const drifted = await check(TRIAGE, tickets(150, 2, 0.3));
  expect(JSON.stringify(drifted.columns[0].content.clusters)).toContain(MARKER);
  const spilt = (row, i) => (i % 3 ? row : { ...row, plan: i % 2 ? row.message : MARKER, age: row.message });
  await check(TRIAGE, tickets(150, 3).map(spilt));
  await told("should hold numbers");
  const swapped = (row) => ({ ...row, plan: row.message, message: row.plan });
  const { findings } = await check(TRIAGE, tickets(150, 4).map(swapped));
  expect(findings).toContainEqual(expect.objectContaining({ kind: "type_change", column: "plan" }));
  writeFileSync(join(folder, "headless.csv"), csvFormatBody(tickets(30, 5)));
  advance(1000);
  await takeInWatchedFiles(ctx, SIGNAL);
  await told("headless.csv was set aside");

  const marked = (change) => (call, at) => ({
    prompt: `${MARKER} ${call.prompt}`,
    answer: `${call.answer} ${MARKER}`,
    system_prompt: `${MARKER} ${change}`,
    error: change && at % 5 === 0 ? `Cannot answer ${MARKER}` : null,
  });
  await api.post("/api/models", { kind: "traffic", name: "desk" });
  await api.put(`${DESK}/reference`, simulatedCalls(150, 1, marked("")));
  await check(DESK, simulatedCalls(150, 2, marked("Be brief."), "second"));
  await told("the system prompt changed");

  const places = [
    ["webhook", hooks, "triage"],
    ["Telegram", bot.messages, "triage"],
    ["analyst", mind.requests.filter(({ tools }) => !tools.includes("search_history")), "new values"],
    ["ops chat", mind.requests.filter(({ tools }) => tools.includes("search_history")), "new values"],
    ["log", lines, "batches"],
    ["metrics", await api.get("/api/metrics"), "triage"],
    ["checkpoints", saved, "should hold numbers"],
  ];
  for (const [place, heard, harmless] of places) {
    const all = JSON.stringify(heard);
    expect(all.includes(harmless), place).toBe(true);
    expect(all.match(new RegExp(`.{0,80}${MARKER}`))?.[0], place).toBeUndefined();
  }
});

test.each(["mask", "drop"])("with text: %s, no way in stores an address, a phone or a card", async (policy) => {
  const folder = temporaryFolder();
  const watched_folders = [{ path: folder, model: "desk", settle_seconds: 0 }];
  const { api, ctx, advance } = await testServer(testEnvironment({ watched_folders }));
  await api.post("/api/models", { kind: "traffic", name: "desk", settings: { text: policy } });
  const words = `${MARKER} ada@example.org +44 20 7946 0958, and 4111 1111 1111 1111.`;
  const calls = (count, seed) =>
    simulatedCalls(count, seed, () => ({ prompt: words, answer: words, system_prompt: words, error: words }));
  await api.put(`${DESK}/reference`, calls(30, 1));
  await api.post(`${DESK}/batches`, calls(1, 2));
  await api.post(`${DESK}/labels`, [{ id: "2-0", feedback: 1, comment: words }]);
  writeFileSync(join(folder, "calls.csv"), csvFormat(calls(1, 3)));
  advance(1000);
  await takeInWatchedFiles(ctx, SIGNAL);

  const attributes = (given) => Object.entries(given).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const said = JSON.stringify([{ role: "user", parts: [{ type: "text", content: words }] }]);
  const span = {
    spanId: "00f067aa0ba902b7",
    startTimeUnixNano: "1767225600000000000",
    endTimeUnixNano: "1767225602000000000",
    status: { code: 2, message: words },
    attributes: attributes({ "gen_ai.operation.name": "chat", "gen_ai.input.messages": said }),
  };
  const body = { kvlistValue: { values: attributes({ content: words }) } };
  const logRecords = [{ spanId: span.spanId, eventName: "gen_ai.system.message", body }];
  const header = { "x-driftpen-model": "desk" };
  await api.post("/api/otlp/v1/traces", { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }, header);
  await api.post("/api/otlp/v1/logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] }, header);
  expect((await api.post(`${DESK}/checks`)).check.rows.current).toBe(3);

  const read = async (path) => {
    const bytes = readFileSync(path, "latin1");
    if (!bytes.startsWith("PAR1")) return bytes;
    const rows = await withConnection((db) => db.runAndReadAll(`FROM read_parquet('${path}')`));
    return JSON.stringify(rows.getRowsJson());
  };
  const files = globSync(`${ctx.dataDir}/**`).filter((path) => statSync(path).isFile());
  const stored = (await Promise.all(files.map(read))).join();
  expect(stored.match(/ada@|7946 0958|4111 1111/)?.[0]).toBeUndefined();
  const kept = [MARKER, "[email] [phone], and [card]"].map((part) => stored.includes(part));
  expect(kept).toEqual([policy === "mask", policy === "mask"]);
});
