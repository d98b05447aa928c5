import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { eq } from "drizzle-orm";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, onTestFinished, test } from "vitest";
import { ModelRows } from "@/components/models/ModelRows";
import { Versions } from "@/components/versions/Versions";
import { CONDITIONS, needsAttention } from "@/lib/core/models/condition";
import { openInvestigation } from "@/lib/features/deciding/investigations/open";
import { checkWaiting } from "@/lib/features/deciding/take-check";
import { flushBuffer } from "@/lib/features/intake/buffer/flush";
import { listUncheckedFiles } from "@/lib/features/intake/queries/files";
import { getModel } from "@/lib/features/models/queries/models";
import { summariseModels } from "@/lib/features/watching/queries/summaries";
import { storeConditions } from "@/lib/features/watching/store-conditions";
import { DAY, HOUR, MINUTE, shiftTime } from "@/lib/platform/clock";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { feeds } from "@/lib/platform/db/schema/sources";
import { write } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { scrapeMetrics } from "@/lib/surfaces/http/metrics";
import { testContext } from "@/tests/support/context";
import { mcpClient, overHttp } from "@/tests/support/mcp";
import { approve, harmedOwnModel, hostWithCommands, logged } from "@/tests/support/own-model";
import { checkRows, deliveryModel, orders, toCsv } from "@/tests/support/rows";
import { finishedThread, testServer } from "@/tests/support/server";
import { eventually, pair, testBotApi } from "@/tests/support/telegram";

const MODEL = "/api/models/delivery";
const PHONE = 11;

/** A database that is down: it takes each connection, and drops it. */
async function deadDatabase() {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `postgres://reader@127.0.0.1:${server.address().port}/shop`;
}

/** A server with all five surfaces. `expectEverywhere` asks each of them how the one model stands. */
async function watched() {
  const bot = await testBotApi(() => ctx.clock().getTime());
  const { env, trainer, hook } = hostWithCommands();
  const more = { telegram: bot.settings, sources: { shop: { postgres: await deadDatabase() } } };
  writeFileSync(
    env.DRIFTPEN_CONFIG,
    JSON.stringify({ ...JSON.parse(readFileSync(env.DRIFTPEN_CONFIG, "utf8")), ...more }),
  );
  const { ctx, api, advance } = await testServer(env);
  await pair(api, bot, PHONE, "ada");
  const { call } = await mcpClient(overHttp(api.url), { revision: 2026 });
  const until = (look) =>
    eventually(() => {
      advance(1000);
      ctx.signals.announce("jobs");
      return look();
    });

  async function askTelegram() {
    const before = bot.messages.length;
    bot.say(PHONE, "/status");
    const { text } = await until(() =>
      bot.messages.slice(before).find(({ text }) => /^\d+ approvals? waiting/.test(text)),
    );
    return text.match(/• delivery: (.*) \(/)?.[1];
  }

  async function expectEverywhere(condition) {
    // A run's last steps follow the answer to a decision.
    if (condition !== "running") await until(async () => (await api.get(MODEL)).condition !== "running");
    const model = await api.get(MODEL);
    const rows = createElement(ModelRows, { summaries: await summariseModels(ctx, [model]) });
    const metrics = await api.get("/api/metrics");
    // So Prometheus is asked while the last condition is stored, and Telegram with this one.
    await storeConditions(ctx);
    const { label } = CONDITIONS[condition];
    // An archived model is left out of the lists that alert.
    const unlessArchived = (answer) => (condition === "archived" ? undefined : answer);
    expect({
      api: [model.condition, (await api.get("/api/models")).models[0].condition],
      dashboard: renderToStaticMarkup(rows).match(/class="badge"[^>]*>([^<]*)/)[1],
      mcp: (await call("get_model_status", { model: "delivery" })).condition,
      prometheus: metrics.match(/model_status\{model="delivery",status="(\w+)"\} 1/)?.[1],
      alerts: metrics.match(/model_needs_attention\{model="delivery"\} (\d)/)?.[1],
      telegram: await askTelegram(),
    }).toEqual({
      api: [condition, condition],
      dashboard: label,
      mcp: condition,
      prometheus: unlessArchived(condition),
      alerts: unlessArchived(needsAttention(condition) ? "1" : "0"),
      telegram: unlessArchived(label),
    });
    seen.add(condition);
  }

  const open = async () => (await api.get("/api/incidents")).incidents.filter(({ resolved_at }) => !resolved_at);
  const resolveAll = async () => {
    for (const { id } of await open()) await api.post(`/api/incidents/${id}/resolve`);
  };
  const seen = new Set();
  return { ctx, api, call, advance, trainer, hook, until, open, resolveAll, expectEverywhere, seen };
}

test("through every condition, the dashboard, Telegram, MCP, Prometheus and the API agree", {
  timeout: 180_000,
}, async () => {
  const host = await watched();
  await walkThroughData(host);
  await host.api.request("DELETE", MODEL);
  await walkThroughVersions(host);
  expect([...host.seen].sort()).toEqual(Object.keys(CONDITIONS).sort());
});

async function walkThroughData({ ctx, api, advance, until, open, resolveAll, expectEverywhere }) {
  let batch = 1;
  const fresh = (options = {}, count = 500) => orders(count, { seed: ++batch, firstId: batch * 1000, ...options });
  const check = async (rows) => (await checkRows(api, "delivery", rows)).investigation;
  const inCents = () => fresh().map((row) => ({ ...row, basket: row.basket * 100 }));

  await deliveryModel(api);
  await expectEverywhere("unchecked");
  await check(fresh({}, 2));
  await expectEverywhere("insufficient_data");

  // Drift as a backlog leaves it, with no investigation, and then with one that the worker has yet to take.
  const model = await getModel(ctx, "delivery");
  await api.post(`${MODEL}/batches`, toCsv(fresh({ shift: 1 })));
  await flushBuffer(ctx, model);
  await checkWaiting(ctx, model, { files: await listUncheckedFiles(ctx, model), isBacklog: true });
  await expectEverywhere("drifted");
  const held = await write(ctx, async (tx) => {
    const thread_id = await openInvestigation(tx, model, { kind: "check", summary: "An input drifted." });
    await tx.db
      .update(jobs)
      .set({ run_at: shiftTime(tx.now, HOUR) })
      .where(eq(jobs.kind, "investigate"));
    return thread_id;
  });
  await expectEverywhere("running");
  advance(HOUR);
  await finishedThread(api, held);
  await expectEverywhere("harmless");
  await check(fresh());
  await expectEverywhere("stable");

  await api.put(`${MODEL}/schedule`, { cron: "0 0 1 1 *", expect_rows_within_hours: 5 });
  advance(6 * HOUR);
  await until(async () => (await open()).length > 0);
  await resolveAll();
  await api.put(`${MODEL}/schedule`, { cron: "0 0 2 1 *", expect_rows_within_hours: 5 });
  await expectEverywhere("stale");
  await api.request("DELETE", `${MODEL}/schedule`);

  const feed = { kind: "rows", source: "shop", table: "log", time: "at", lateness_minutes: 0, revision: "first" };
  await ctx.transact((db) => db.insert(feeds).values({ ...feed, model_id: model.id }));
  expect((await api.request("POST", `${MODEL}/checks`)).status).toBe(503);
  await resolveAll();
  await expectEverywhere("unreachable");
  await api.request("DELETE", `${MODEL}/feeds/rows`);

  await api.put(`${MODEL}/reference`, toCsv(fresh({}, 1000)));
  await expectEverywhere("new_baseline");
  await api.post("/api/incidents", { source: "etl", description: "A join failed.", model_name: "delivery" });
  await approve(api, (await check(fresh({ shift: 1 }))).thread_id);
  await expectEverywhere("escalated");

  await api.patch(MODEL, { state: "paused" });
  expect(await check(inCents())).toMatchObject({ status: "completed", outcome: expect.stringContaining("is paused") });
  await expectEverywhere("paused");
  await api.patch(MODEL, { state: "active" });
  await expectEverywhere("broken");
  await api.patch(MODEL, { state: "archived" });
  await expectEverywhere("archived");
}

async function walkThroughVersions({ api, call, trainer, hook, until, expectEverywhere }) {
  const first = await harmedOwnModel(api, { deploy_hook: "mine" });
  await expectEverywhere("awaiting_approval");
  trainer.behave("crash");
  await approve(api, first);
  await expectEverywhere("failed");

  trainer.behave("hang");
  const { thread_id } = await api.post("/api/diagnose", { drift_report: { model_name: "delivery" } });
  await api.post("/api/resume", { thread_id, decision: "approve" });
  await trainer.called(2);
  await expectEverywhere("acting");
  await api.post(`/api/threads/${thread_id}/cancel`);
  await finishedThread(api, thread_id);
  await expectEverywhere("harmed");

  trainer.behave("good");
  hook.behave("crash");
  await approve(api, (await call("trigger_retrain", { model: "delivery", reason: "Once more." })).thread_id);
  await expectEverywhere("deploy_failed");
  hook.behave("good");
  await api.post(`${MODEL}/versions/2/deploy`);
  await until(async () => (await api.get(MODEL)).serving_version === 2);
  await expectEverywhere("new_champion");
  await checkRows(api, "delivery", logged(orders(500, { seed: 3, firstId: 200_000, delay: 2 }), 6, "2"));

  hook.behave("crash");
  await api.post(`${MODEL}/rollback`);
  await until(async () => (await api.get(MODEL)).champion.deploy_error);
  await expectEverywhere("deploy_failed");
  const model = await api.get(MODEL);
  expect([model.champion.version, model.serving_version]).toEqual([1, 2]);
  expect(renderToStaticMarkup(createElement(Versions, { model }))).toMatch(/Still serving.*Deploy failed/);
  hook.behave("hang");
  await api.post(`${MODEL}/versions/1/deploy`);
  await expectEverywhere("going_live");
  await api.post(`${MODEL}/versions/1/live`);
  await expectEverywhere("new_champion");
}

test("the age of the oldest job counts from when it fell due, and not while it waits for its time", async () => {
  const { ctx, advance } = await testContext();
  const age = async () =>
    (await (await scrapeMetrics(ctx)).text()).match(/oldest_job_seconds\{kind="rescore"\} (\d+)/)[1];
  await write(ctx, (tx) =>
    enqueueJob(tx, "rescore", { model_name: "delivery" }, { run_at: shiftTime(tx.now, 7 * DAY) }),
  );
  advance(6 * DAY);
  expect(await age()).toBe("0");
  advance(DAY + 10 * MINUTE);
  expect(Math.floor(Number(await age()) / 60)).toBe(10);
});
