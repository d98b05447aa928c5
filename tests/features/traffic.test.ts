import { globSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { SIMULATED_QUESTIONS, simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";
import { applyRetention } from "@/lib/features/operating/retention";
import { DAY } from "@/lib/platform/clock";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { withConnection } from "@/lib/platform/tables/duckdb";
import { simulatedCalls } from "../support/calls";
import { testEnvironment } from "../support/context";
import { SILENCE, startProvider } from "../support/llm";
import { finishedThread, testServer } from "../support/server";

const DESK = "/api/models/desk";
const REFUSED = "I'm sorry, but I can't help with that.";

async function watchDesk(settings = {}, env = testEnvironment()) {
  const { api, ctx, advance } = await testServer(env);
  await api.post("/api/models", { kind: "traffic", name: "desk", settings });
  const check = async (calls) => {
    await api.post(`${DESK}/batches`, calls);
    return api.post(`${DESK}/checks`);
  };
  return { api, ctx, advance, check };
}

const willing = ({ answer }) => (answer.includes("sorry") ? { answer: "Ask us." } : {});
const worseIn = ({ traffic }) => traffic.measures.flatMap(({ name, state }) => (state === "worse" ? name : []));

test("the first calls become the reference, and a swapped model is one page that may make a new one", async () => {
  const { api, check } = await watchDesk();
  expect((await check(simulatedCalls(3, 9))).check.traffic.is_reference).toBe(true);
  expect((await check(simulatedCalls(200, 1))).check.traffic.is_reference).toBe(true);
  expect((await api.get(DESK)).condition).toBe("new_baseline");
  expect(await check(simulatedCalls(200, 2))).toMatchObject({
    check: { status: "stable", rows: { reference: 203 } },
    investigation: null,
  });

  const { investigation } = await check(simulatedCalls(200, 3, willing, "second"));
  expect(investigation.proposal).toMatchObject({ verdict: "ESCALATE", action: "accept_baseline" });
  expect(investigation.proposal.rationale).toMatch(/^The model changed, since .* desk-first to desk-second/);
  await check(simulatedCalls(200, 4, willing, "second"));
  expect((await api.get("/api/approvals?status=pending")).approvals).toHaveLength(1);

  await api.post("/api/resume", { thread_id: investigation.thread_id, decision: "approve" });
  await finishedThread(api, investigation.thread_id);
  expect((await check(simulatedCalls(200, 5, willing, "second"))).check.status).toBe("stable");
  expect((await api.get(`${DESK}/problems`)).problems).toMatchObject([{ closed_at: expect.any(String) }]);
});

test("a page names refusals, their topic and a slow tail, and users' words are only where they are asked for", async () => {
  const { api, check } = await watchDesk();
  const asked = (at) =>
    at % 10 === 0 ? { prompt: `Why was zanzibar order ${at} late?`, answer: "It is on its way." } : {};
  await check(simulatedCalls(500, 1, (_, at) => asked(at)));
  const worse = (_, at) => ({
    ...asked(at),
    ...(at % 10 === 0 && { answer: REFUSED }),
    ...(at % 50 === 1 && { latency_ms: 20_000 }),
  });
  const checked = await check(simulatedCalls(500, 2, worse));
  const { thread_id, proposal } = checked.investigation;
  expect(worseIn(checked.check)).toEqual(["refusals", "slow_tail"]);
  expect(proposal.action).toBe("acknowledge");
  expect(proposal.rationale).toMatch(
    /Refusals went from .*% to 1\d%\. One topic, with 10% .* p99 latency went from 2 s to 20 s/,
  );

  const told = [`/api/threads/${thread_id}`, "/api/history", "/api/audit", "/api/metrics", `${DESK}/problems`];
  expect(JSON.stringify([checked, await Promise.all(told.map((path) => api.get(path)))])).not.toContain("zanzibar");
  const { words } = await api.get(`${DESK}/checks/${checked.check.id}/words`);
  expect(words.topics.refusals).toContain("zanzibar");
  expect(words.examples[0]).toMatchObject({ baseline: { answer: "It is on its way." }, current: { answer: REFUSED } });

  await api.post("/api/models", { kind: "llm", name: "probed" });
  const { questions } = await api.post(`${DESK}/checks/${checked.check.id}/probes`, { llm: "probed" });
  expect(questions.length).toBeGreaterThan(10);
  expect(questions).toContainEqual({ prompt: "Why was zanzibar order 0 late?" });

  await api.patch(DESK, { settings: { share_words: true } });
  expect((await check(simulatedCalls(500, 3, worse))).investigation.proposal.rationale).toContain("zanzibar");
  await check(simulatedCalls(500, 4, (_, at) => asked(at)));
  expect((await api.get("/api/approvals?status=pending")).approvals).toEqual([]);
});

test("a change in the users alone pages nobody, and its topic is shown", async () => {
  const { api, check } = await watchDesk();
  await check(simulatedCalls(300, 1));
  const kayaks = (_, at) =>
    at % 4 === 0 ? { prompt: `Kayak rental for ${at} hours`, answer: "# Rentals\n\n1. Ask **us**!" } : {};
  const checked = await check(simulatedCalls(300, 2, kayaks));
  expect(checked.investigation).toMatchObject({
    verdict: "IGNORE",
    rationale: expect.stringMatching(/^The users changed/),
  });
  expect((await api.get(DESK)).condition).toBe("harmless");
  const [topic] = (await api.get(`${DESK}/checks/${checked.check.id}/words`)).words.prompts.clusters;
  expect(topic).toMatchObject({ share: 0.25, words: expect.arrayContaining(["kayak"]) });
});

test("feedback that comes after later checks still pages, and removing it withdraws the page", async () => {
  const { api, check } = await watchDesk();
  for (const seed of [1, 2, 3]) await check(simulatedCalls(100, seed));
  const thumbs = (seed, down) => simulatedCalls(100, seed).map(({ id }, at) => ({ id, feedback: Number(at >= down) }));
  await api.post(`${DESK}/labels`, [...thumbs(1, 5), ...thumbs(2, 50)]);
  const pending = async () => (await api.get("/api/approvals?status=pending")).approvals;
  const [{ thread_id }] = await vi.waitUntil(async () => (await pending()).length > 0 && pending(), {
    timeout: 45_000,
  });
  expect(JSON.stringify(await api.get(`/api/threads/${thread_id}`))).toContain("Bad feedback went from 5% to 50%");

  const [{ label_file_id: id }] = (await api.get(`${DESK}/labels`)).label_files;
  expect((await api.request("DELETE", `${DESK}/labels/${id}`)).status).toBe(200);
  expect(await pending()).toEqual([]);
});

test.each(["mask", "drop"])("with text: %s, no address is stored, and a swap still shows", async (text) => {
  const { ctx, check } = await watchDesk({ text });
  const signed = ({ prompt }) => ({ prompt: `${prompt} ada@example.org`, comment: "ada@example.org" });
  await check(simulatedCalls(200, 1, signed));
  expect(worseIn((await check(simulatedCalls(200, 2, signed, "second"))).check)).toContain("answers");

  const files = globSync(`${ctx.dataDir}/**`).filter((path) => statSync(path).isFile());
  const read = async (path) => {
    const bytes = readFileSync(path, "latin1");
    if (!bytes.startsWith("PAR1")) return bytes;
    return withConnection(async (db) =>
      JSON.stringify((await db.runAndReadAll(`FROM read_parquet('${path}')`)).getRowsJson()),
    );
  };
  const stored = (await Promise.all(files.map(read))).join();
  expect([stored.includes("ada@example"), stored.includes("[email]")]).toEqual([false, text === "mask"]);
});

test("a table needs no ids or times, single calls count once, and a wrong table is refused", async () => {
  const { api } = await watchDesk();
  expect(await api.post(`${DESK}/batches`, "Prompt,answer,user\nHi,Hello,7\nHi,Hello,8\n")).toMatchObject({
    rows: 2,
    notes: ["These columns were not kept: user."],
  });
  const call = { id: "a", time: "2026-01-01T00:00:00Z", prompt: "Hi", answer: "Hello" };
  for (const rows of [1, 0]) expect(await api.post(`${DESK}/batches`, [call])).toMatchObject({ rows });
  const refusals = [[{ ...call, prompt: "Secret" }], "a,b\n1,2\n", "prompt,latency_ms\nHi,Secret\n"];
  const answers = await Promise.all(refusals.map((table) => api.request("POST", `${DESK}/batches`, table)));
  expect(answers.map(({ status }) => status)).toEqual([409, 400, 400]);
  expect(JSON.stringify(answers)).not.toContain("Secret");
  expect((await api.post(`${DESK}/checks`)).check.rows.current).toBe(3);
});

test("a history of calls is checked by the day after an uploaded reference, and its definition applies twice", async () => {
  const { api } = await watchDesk();
  const definition = { kind: "traffic", settings: { text: "mask" }, schedule: { cron: "0 6 * * *" } };
  for (const result of ["updated", "unchanged"])
    expect(JSON.stringify(await api.put(DESK, definition))).toContain(result);
  await api.put(`${DESK}/reference`, simulatedCalls(100, 1));
  await api.post(
    `${DESK}/batches`,
    simulatedCalls(200, 2, (_, at) => ({ time: `2026-01-0${at < 100 ? 1 : 3}T10:00:00Z` })),
  );
  await api.post(`${DESK}/checks`, { window: { by: "time", period: "day" } });
  const { checks } = await api.get(`${DESK}/checks`);
  expect(checks.map(({ status }) => status)).toEqual(["stable", "insufficient_data", "stable"]);

  for (const as of ["batch", "reference"]) {
    expect(await api.post(`${DESK}/previews?as=${as}`, simulatedCalls(60, 3))).toMatchObject({ rows: 60, lacking: [] });
  }
  await api.put(`${DESK}/reference`, simulatedCalls(60, 3));
  await api.post(`${DESK}/batches`, simulatedCalls(100, 4));
  expect((await api.post(`${DESK}/checks`)).check).toMatchObject({ status: "stable", rows: { reference: 60 } });
});

async function withQuestionnaire(max_calls: number) {
  const random = seededRandom(1);
  const standIn = await startProvider("endpoint", ({ prompt }) => simulateAnswer(prompt, "first", random));
  onTestFinished(standIn.close);
  const env = testEnvironment({ providers: { main: { ...standIn.provider, retries: 0 } } });
  const desk = await watchDesk({ questionnaire: { llm: "probed", max_calls } }, env);
  const questions = SIMULATED_QUESTIONS.slice(0, 10);
  await desk.api.post("/api/models", { kind: "llm", name: "probed", provider: "main", samples: 3, questions });
  await desk.api.post("/api/models/probed/baseline");
  await desk.check(simulatedCalls(100, 1));
  standIn.requests.length = 0;
  standIn.respond = ({ prompt }) => simulateAnswer(prompt, "second", random);
  const swapped = async (seed: number) =>
    (await desk.check(simulatedCalls(100, seed, willing, "second"))).investigation;
  return { ...desk, standIn, swapped };
}

test("a page comes once, with the questionnaire's result, and its calls stay within the budget", async () => {
  const { api, standIn, swapped } = await withQuestionnaire(77);
  const over = await swapped(2);
  expect(over.proposal.rationale).toMatch(/not asked\. It may take 78 calls, and the budget is 77/);
  await api.post("/api/resume", { thread_id: over.thread_id, decision: "reject" });
  expect(standIn.requests).toEqual([]);

  await api.patch(DESK, { settings: { questionnaire: { llm: "probed", max_calls: 78 } } });
  await finishedThread(api, over.thread_id);
  await api.post(`/api/threads/${over.thread_id}/reopen`);
  for (const seed of [3, 4]) {
    expect((await swapped(seed)).proposal.figures).toEqual([{ label: "Questionnaire", value: "Changed too" }]);
  }
  expect(standIn.requests).toHaveLength(78);
  expect((await api.get("/api/approvals?status=pending")).approvals).toHaveLength(1);
});

test("a provider that falls silent holds a page back for twenty seconds", async () => {
  const { api, advance, standIn, swapped } = await withQuestionnaire(200);
  standIn.respond = () => SILENCE;
  const paged = swapped(2);
  await vi.waitUntil(() => standIn.requests.length > 0, 45_000);
  expect((await api.get("/api/approvals?status=pending")).approvals).toEqual([]);
  advance(20_000);
  expect((await paged).proposal.figures).toEqual([{ label: "Questionnaire", value: "No result in time" }]);
});

test("a segment that fails pages by its name, and so does a rule, until it is removed", async () => {
  const { api, check } = await watchDesk();
  await api.patch(DESK, { columns: { segments: ["tenant"] } });
  const calls = (seed: number, change = (_at: number) => ({})) =>
    simulatedCalls(400, seed, (_, at) => ({
      tenant: at % 10 === 0 ? "acme" : "others",
      error: at % 10 === 1 ? "timeout" : null,
      ...change(at),
    }));
  await check(calls(1));
  const { thread_id, proposal } = (await check(calls(2, (at) => (at % 30 === 0 ? { error: "timeout" } : {}))))
    .investigation;
  expect(proposal.figures).toEqual([{ label: "Errors, tenant = acme", value: "0% → 35%" }]);
  expect((await api.get(`${DESK}/segments`)).call_segments).toMatchObject([
    { value: "acme", is_harmed: true },
    { is_harmed: false },
  ]);
  await api.post("/api/resume", { thread_id, decision: "approve" });

  const rules = [
    { metric: "error_share", above: 0.05, segment: "others" },
    { metric: "p99_latency_ms", above: 10_000 },
  ];
  await api.patch(DESK, { settings: { rules } });
  expect((await check(calls(3))).investigation.proposal.rationale).toMatch(
    /^One of your rules is broken.* is 11% where tenant = others, above your limit of 5%\./,
  );
  expect((await api.get(`${DESK}/segments`)).rules).toMatchObject([{ is_broken: true }, { is_broken: false }]);
  await api.patch(DESK, { settings: { rules: null } });
  expect((await api.get(`${DESK}/problems`)).problems).toMatchObject([{ closed_at: expect.any(String) }]);

  const wrong = [
    { columns: { segments: ["prompt"] } },
    { columns: { id: "prompt" } },
    ...[{ metric: "recall" }, { above: 5 }, { segment: "route=a" }].map((each) => ({
      settings: { rules: [{ ...rules[0], ...each }] },
    })),
  ];
  for (const edit of wrong) expect((await api.request("PATCH", DESK, edit)).status).toBe(400);
});

test("retention takes old calls with their copies and examples, and leaves the reference's", async () => {
  const { api, ctx, advance, check } = await watchDesk({ retention_days: 1 });
  for (const seed of [1, 2, 2]) await check(simulatedCalls(60, seed));
  const kinds = async () => (await ctx.db.select().from(rowFiles)).map(({ kind }) => kind);
  expect(await kinds()).toEqual(["batch", "batch", "copies"]);
  advance(3 * DAY);
  await applyRetention(ctx);
  expect(await kinds()).toEqual(["batch"]);
  expect((await api.get(`${DESK}/checks/2/words`)).words).toBeNull();
  expect((await check(simulatedCalls(60, 3))).check).toMatchObject({ status: "stable", rows: { reference: 60 } });
});

test("a reference that a removal leaves too small takes in the next window, and later ones compare with both", async () => {
  const { api, check } = await watchDesk();
  const { batch_id } = await api.post(`${DESK}/batches`, simulatedCalls(60, 9));
  await check(simulatedCalls(10, 1));
  for (const seed of [2, 3]) await check(simulatedCalls(60, seed));
  expect((await api.request("DELETE", `${DESK}/batches/${batch_id}`)).status).toBe(200);
  const { checks } = await api.get(`${DESK}/checks`);
  expect(checks.map(({ status }) => status)).toEqual(["stable", "insufficient_data", "insufficient_data"]);
  expect((await api.get(`${DESK}/checks/3`)).rows.reference).toBe(70);
});

test("removing the batch that became the reference makes the next window's calls the reference", async () => {
  const { api, check } = await watchDesk();
  await check(simulatedCalls(100, 1, willing, "second"));
  for (const seed of [2, 3]) await check(simulatedCalls(100, seed));
  const { batches } = await api.get(`${DESK}/batches`);
  expect((await api.request("DELETE", `${DESK}/batches/${batches.at(-1).batch_id}`)).status).toBe(200);
  expect((await api.get(`${DESK}/checks`)).checks.map(({ status }) => status)).toEqual(["stable", "insufficient_data"]);
  expect((await api.get("/api/approvals?status=pending")).approvals).toEqual([]);
});
