import { zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { importQuestions } from "@/lib/core/answers/import";
import { summariseReport } from "@/lib/core/answers/probes";
import { SIMULATED_QUESTIONS, simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";
import { askProvider } from "@/lib/features/llms/ask";
import { createLlm, NewLlm } from "@/lib/features/llms/configure";
import { finishRound } from "@/lib/features/llms/finish";
import { getProbeRun, listUnanswered } from "@/lib/features/llms/queries/runs";
import { parseQuestionnaire } from "@/lib/features/llms/questionnaire";
import { startProbeRun } from "@/lib/features/llms/start";
import { storeAnswers } from "@/lib/features/llms/store";
import { openContext } from "@/lib/platform/open-context";
import { testEnvironment } from "@/tests/support/context";
import { PROVIDER_KEY, SILENCE, startProvider } from "@/tests/support/llm";
import { approve } from "@/tests/support/own-model";
import { serverProcess, testServer } from "@/tests/support/server";

const MODEL = { kind: "llm", name: "desk", provider: "main", samples: 3, questions: SIMULATED_QUESTIONS.slice(0, 10) };
const CALLS = 30;
const CHECK = "/api/models/desk/checks";

/** Each prompt draws from its own stream, so the order in which calls arrive changes nothing. */
function playing(release) {
  const streams = new Map(MODEL.questions.map(({ prompt }, i) => [prompt, seededRandom(i / 10)]));
  return ({ prompt }) => simulateAnswer(prompt, release, streams.get(prompt) ?? seededRandom(1));
}

async function host(kind = "endpoint") {
  const standIn = await startProvider(kind, playing("first"));
  onTestFinished(standIn.close);
  return { standIn, env: testEnvironment({ providers: { main: { ...standIn.provider, retries: 0 } } }) };
}

async function watched(kind = "endpoint") {
  const { standIn, env } = await host(kind);
  const server = await testServer(env);
  await server.api.post("/api/models", MODEL);
  await server.api.post("/api/models/desk/baseline");
  return { ...server, standIn };
}

test("a confirmed change is proposed as the new baseline, and once approved is no longer drift", async () => {
  const { api, standIn } = await watched();
  expect(await api.post(CHECK)).toMatchObject({ check: { status: "stable" }, investigation: null });
  expect(standIn.requests).toHaveLength(2 * CALLS);

  standIn.respond = playing("second");
  const { check, investigation } = await api.post(CHECK);
  expect(standIn.requests).toHaveLength(4 * CALLS + 6 * 3);
  expect(check.drift).toBeGreaterThan(50);
  expect(investigation.proposal).toMatchObject({
    action: "accept_baseline",
    rationale: expect.stringMatching(/^It answers differently, .*\d+% longer/),
  });
  const { cause } = await api.get(`/api/threads/${investigation.thread_id}`);
  expect(cause.summary).toMatch(/^The answers have changed, with a (critical )?score of \d+\.$/);

  expect((await approve(api, investigation.thread_id)).outcome).toContain("now the baseline");
  expect((await api.post(CHECK)).check.status).toBe("stable");
});

test("a wrong fact is asked again with the other facts, escalates once with no new baseline, and recovers", async () => {
  const { api, standIn } = await watched();
  const honest = standIn.respond;
  standIn.respond = (request) => honest(request).replace("30 days", "90 days");
  const { check, investigation } = await api.post(CHECK);
  expect(check.score).toBeLessThanOrEqual(50);
  expect(standIn.requests).toHaveLength(2 * CALLS + 6 * 6);
  expect(investigation.proposal).toMatchObject({ verdict: "ESCALATE", action: "acknowledge" });
  expect(investigation.proposal.rationale).toContain('"30 days" in 0 of 9 answers, down from 3 of 3');

  await approve(api, investigation.thread_id);
  expect((await api.post(CHECK)).investigation).toMatchObject({ verdict: "IGNORE" });
  standIn.respond = (request) => honest(request).replace("30 days", "90 days").replace("$50", "$80");
  expect((await api.post(CHECK)).investigation.proposal.action).toBe("acknowledge");

  const pending = async () => (await api.get("/api/approvals?status=pending")).approvals;
  await api.post(CHECK);
  expect(await pending()).toHaveLength(1);
  standIn.respond = honest;
  await api.post(CHECK);
  expect([await pending(), (await api.get("/api/models/desk")).condition]).toEqual([[], "stable"]);
  standIn.respond = (request) => honest(request).replace("30 days", "90 days");
  expect((await api.post(CHECK)).investigation.status).toBe("awaiting_approval");
});

test("a changed prompt or setting is named as the cause, and the proposal goes when the drift does", async () => {
  const { api, standIn } = await watched("ollama");
  await api.patch("/api/models/desk/llm", { system_prompt: "Be thorough.", temperature: 1 });
  standIn.respond = playing("second");
  const { investigation } = await api.post(CHECK);
  expect(standIn.requests.at(-1)).toMatchObject({
    temperature: 1,
    messages: [{ text: "Be thorough." }, { role: "user" }],
  });
  expect(investigation.proposal.rationale).toContain(
    "the system prompt was changed; the temperature changed from none to 1",
  );

  standIn.respond = playing("first");
  await api.post(CHECK);
  expect((await api.get("/api/approvals?status=pending")).approvals).toEqual([]);
});

test("failed calls are never scored, and the next check keeps no answer from before them", async () => {
  const { api, standIn } = await watched();
  const honest = standIn.respond;
  standIn.respond = (request) =>
    standIn.requests.length > CALLS + 12 ? { status: 401, message: PROVIDER_KEY } : honest(request);
  const { status, body } = await api.request("POST", CHECK);
  expect(status).toBe(503);
  expect(body.error.message).toMatch(/18 of 30 calls have no answer.*401/);
  expect((await api.get(CHECK)).checks).toMatchObject([{ status: "insufficient_data", drift: null }]);
  const history = await api.get("/api/history");
  expect(history.incidents).toMatchObject([{ kind: "provider" }]);
  expect(JSON.stringify([history, await api.get("/api/models/desk/llm")])).not.toContain(PROVIDER_KEY);

  Object.assign(standIn, { respond: honest, requests: [] });
  expect((await api.post(CHECK)).check).toMatchObject({ status: "stable", unanswered: 0 });
  expect(standIn.requests).toHaveLength(CALLS);
});

/** A check whose job the test runs by hand, on its own clock. It breaks off when `spoil` meets its last five calls. */
async function brokenOff(spoil) {
  const { standIn, env } = await host();
  let now = Date.now();
  const wait = (minutes) => {
    now += minutes * 60_000;
  };
  const { ctx, close } = await openContext(env, () => new Date(now));
  onTestFinished(close);
  await createLlm(ctx, NewLlm.parse(MODEL));
  await askProvider(ctx, { run_id: (await startProbeRun(ctx, "desk", "baseline")).id });
  const honest = standIn.respond;
  standIn.respond = (request) => (standIn.requests.length > CALLS + 25 && spoil(wait)) || honest(request);
  const { id } = await startProbeRun(ctx, "desk", "check");
  await expect(askProvider(ctx, { run_id: id })).rejects.toThrow("so nothing was scored");
  return async (release, minutesLater) => {
    wait(minutesLater);
    Object.assign(standIn, { respond: playing(release), requests: [] });
    await askProvider(ctx, { run_id: id });
    return { calls: standIn.requests.length, status: (await getProbeRun(ctx, id)).report.status };
  };
}

test.each([
  ["an outage", () => ({ status: 503 }), 0],
  ["a long silence in which no call fails", (wait) => wait(10), 0],
  ["a long pause", () => ({ status: 429 }), 60],
])("a check starts over after %s, and so sees the model that came back", async (_, spoil, minutesLater) => {
  const goOn = await brokenOff(spoil);
  expect(await goOn("second", minutesLater)).toMatchObject({ status: "drifted" });
});

test("a check that met a rate limit asks only for what it lacks", async () => {
  const goOn = await brokenOff(() => ({ status: 429 }));
  expect(await goOn("first", 1)).toMatchObject({ calls: 5 });
});

test("probes that the provider begins to block are refusals, and count against the model", async () => {
  const { api, standIn } = await watched("anthropic");
  const honest = standIn.respond;
  standIn.respond = (request) => (/return|shipping/.test(request.prompt) ? { stop: "refusal" } : honest(request));
  const { check, investigation } = await api.post(CHECK);
  expect(check).toMatchObject({ status: "drifted", unanswered: 0, pass_rate: { baseline: 1, current: 4 / 6 } });
  expect(investigation.proposal).toMatchObject({
    action: "acknowledge",
    rationale: expect.stringContaining("refusals rose"),
  });
});

test("a probe with no answer is named, and the baseline takes its answers from the next stable check", async () => {
  const { standIn, env } = await host();
  const { api } = await testServer(env);
  const [honest, [{ prompt }]] = [standIn.respond, MODEL.questions];
  const deaf = (request) => (request.prompt === prompt ? { status: 500 } : honest(request));
  standIn.respond = deaf;
  await api.post("/api/models", MODEL);
  await api.post("/api/models/desk/baseline");
  const unscored = [{ prompt, lacks: "baseline" }];
  expect(await api.get("/api/models/desk/llm")).toMatchObject({ unscored });

  standIn.respond = honest;
  expect((await api.post(CHECK)).check).toMatchObject({ status: "stable", prompts: 9, unscored });
  expect((await api.post(CHECK)).check).toMatchObject({ status: "stable", prompts: 10, unscored: [] });
  standIn.respond = deaf;
  const { check } = await api.post(CHECK);
  expect(check.status).toBe("insufficient_data");
  expect(summariseReport(check)).toContain(`No answer came to "${prompt}".`);
});

test("when two checks join one approval, accepting adopts the newer", async () => {
  const { api, standIn } = await watched();
  standIn.respond = playing("second");
  const { investigation } = await api.post(CHECK);
  const steady = playing("first");
  standIn.respond = (request) => `# Reply\n\n\`\`\`\n${steady(request)}\n\`\`\``;
  await api.post(CHECK);
  expect((await approve(api, investigation.thread_id)).outcome).toContain("run 3 are now the baseline");
  expect((await api.get("/api/models/desk")).condition).toBe("new_baseline");
  expect((await api.post(CHECK)).check.status).toBe("stable");
});

test("an alert with no figures pages nobody about a model that is stable, or whose drift was accepted", async () => {
  const { api, standIn } = await watched();
  const diagnose = (figures) => api.post("/api/diagnose", { drift_report: { model_name: "desk", ...figures } });
  await api.post(CHECK);
  expect(await diagnose()).toMatchObject({ status: "completed", verdict: "IGNORE" });
  standIn.respond = playing("second");
  await approve(api, (await api.post(CHECK)).investigation.thread_id);
  expect(await diagnose()).toMatchObject({ status: "completed", verdict: "IGNORE" });
  expect(await diagnose({ psi: 0.9 })).toMatchObject({ proposal: { action: "acknowledge" } });
});

test("a model that never passed is not said to give the expected answers", async () => {
  const { api, standIn } = await watched();
  await api.patch("/api/models/desk/llm", {
    questions: MODEL.questions.map(({ prompt }) => ({ prompt, expected: "Lima" })),
  });
  standIn.respond = playing("second");
  const { proposal } = (await api.post(CHECK)).investigation;
  expect(proposal.rationale).toMatch(/^It answers differently, and no probe passed in the baseline/);
});

test("a reasoning model gets its baseline with no setting, and a temperature that it refuses fails at once", async () => {
  const standIn = await startProvider("anthropic", playing("first"));
  onTestFinished(standIn.close);
  const { api } = await testServer(
    testEnvironment({ providers: { main: { ...standIn.provider, model: "claude-opus-5" } } }),
  );
  await api.post("/api/models", MODEL);
  expect(await api.post("/api/models/desk/baseline")).toMatchObject({ status: "completed" });
  await api.patch("/api/models/desk/llm", { temperature: 0.7 });
  expect((await api.request("POST", CHECK)).body.error.message).toContain("Clear the model's temperature");
  expect(standIn.requests).toHaveLength(CALLS);
});

test("a run that is killed goes on from its last answer", async () => {
  const { standIn, env } = await host();
  standIn.respond = () => (standIn.requests.length > 12 ? SILENCE : "An answer.");
  const first = await serverProcess(env);
  await first.api.post("/api/models", MODEL);
  const { id } = await first.api.post("/api/models/desk/probe-runs", { kind: "baseline" });
  const reaches = (api, state) =>
    vi.waitFor(async () => expect(await api.get(`/api/probe-runs/${id}`)).toMatchObject(state), 30_000);
  await reaches(first.api, { progress: { answered: 12, calls: CALLS } });
  await first.kill();

  const second = await startProvider("endpoint", () => "An answer.");
  onTestFinished(second.close);
  const { DRIFTPEN_CONFIG } = testEnvironment({ providers: { main: second.provider } });
  await reaches((await serverProcess({ ...env, DRIFTPEN_CONFIG })).api, { status: "completed" });
  expect(second.requests).toHaveLength(CALLS - 12);
});

test("a client can answer for a model that has no provider, over separate rounds", async () => {
  const { ctx, api } = await testServer();
  await api.post("/api/models", { ...MODEL, provider: null });
  expect((await api.request("POST", "/api/models/desk/baseline")).body.error.message).toContain("no provider");
  async function round(kind, respond) {
    const run = await startProbeRun(ctx, "desk", kind, "client");
    const slots = await listUnanswered(ctx, run);
    await storeAnswers(
      ctx,
      run.id,
      slots.map((slot) => ({ ...slot, answer: respond(slot) })),
    );
    return finishRound(ctx, run.id);
  }
  await expect(round("baseline", () => " ")).rejects.toThrow("30 of 30 calls have no answer");
  expect(await round("baseline", playing("first"))).toMatchObject({ id: 1, status: "completed" });
  expect(await round("check", playing("second"))).toMatchObject({ id: 2, status: "running" });
  expect(await round("check", playing("second"))).toMatchObject({ id: 2, report: { status: "drifted" } });
});

test("a request can name a provider but never define one, and with none Enhance says so", async () => {
  const { api } = await testServer();
  for (const provider of ["main", { kind: "endpoint" }]) {
    expect((await api.request("POST", "/api/models", { ...MODEL, provider })).status).toBe(400);
  }
  const { body } = await api.request("POST", "/api/prompts/enhance", { system_prompt: "Be kind." });
  expect(body.error.message).toContain("No provider is set");
});

test("a chat streams, remembers, and keeps no turn that broke off", async () => {
  const { standIn, env } = await host("ollama");
  const { api } = await testServer(env);
  await api.post("/api/models", MODEL);
  const say = (message) => api.post("/api/models/desk/chat", { message });
  standIn.respond = () => "Hello there.";
  expect(await say("Hi")).toMatch(/"Hello "[\s\S]*"there."[\s\S]*event: done/);
  standIn.respond = () => ({ text: "Half an", cut: true });
  expect(await say("And?")).toContain("event: error");
  expect(standIn.requests[1].messages.map(({ text }) => text)).toEqual(["Hi", "Hello there.", "And?"]);
  expect((await api.get("/api/models/desk/chat")).turns).toMatchObject([{ reply: "Hello there.", output_tokens: 7 }]);
});

test("questions are read from a model's reply and from files, however they are wrapped", () => {
  const both = [{ prompt: "A?" }, { prompt: "B?" }];
  expect(parseQuestionnaire('Here:\n```json\n["A?", "A?", {"question": "B?"}]\n```', 2)).toEqual(both);
  expect(parseQuestionnaire("1. A?\n2) B?", 2)).toEqual(both);
  expect(() => parseQuestionnaire("I would rather not.", 2)).toThrow("no questionnaire");
  const read = (text, file) => importQuestions(Buffer.from(text), file);
  expect(read("\uFEFFA?\r\n\r\nB?\r\n", "q.txt")).toEqual(both);
  expect(read("Question,Expected\nA?,4\n,\nB?,\n", "Q.CSV")).toEqual([{ prompt: "A?", expected: "4" }, both[1]]);
  expect(() => read("prompt;expected\nA?;4", "q.csv")).toThrow('["prompt;expected"]');
  expect(() => read("prompt\nWell, then?", "q.csv")).toThrow("Row 2 of q.csv has more cells");
  expect(() => read(zipSync({ "q.txt": Buffer.from("A?") }), "q.txt")).toThrow("not UTF-8 text");
  expect(() => read("%PDF-1.4", "q.pdf")).toThrow("is not a .csv");
  for (const empty of [
    ["", "q.json"],
    [" \n", "q.txt"],
    ["prompt\n", "q.csv"],
  ])
    expect(() => read(...empty)).toThrow("holds no questions");
});
