import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { takeInWatchedFiles } from "@/lib/features/intake/watched-folders";
import { applyRetention } from "@/lib/features/operating/retention";
import { sweepStrayFiles } from "@/lib/features/operating/sweep";
import { DAY } from "@/lib/platform/clock";
import { references } from "@/lib/platform/db/schema/datasets";
import { withScratch } from "@/lib/platform/tables/scratch";
import { testContext, testEnvironment } from "@/tests/support/context";
import { temporaryFolder } from "@/tests/support/folders";
import { approve } from "@/tests/support/own-model";
import { checkRows, deliveryModel, orders, toCsv } from "@/tests/support/rows";
import { serverProcess, testServer } from "@/tests/support/server";
import { escalate } from "@/tests/support/telegram";

test("a watched folder takes each finished file once, and sets a bad one aside with the reason", async () => {
  const path = temporaryFolder();
  const { api, ctx, advance } = await testServer();
  await deliveryModel(api);
  const config = { ...ctx.config, watched_folders: [{ path, model: "delivery", kind: "batches", settle_seconds: 60 }] };
  const look = () => takeInWatchedFiles({ ...ctx, config }, new AbortController().signal);
  const monday = toCsv(orders(100, { seed: 2 }));
  writeFileSync(join(path, "monday.csv"), monday);
  writeFileSync(join(path, "tuesday.csv.part"), monday);
  writeFileSync(join(path, "wrong.csv"), "id,distance\no1,2,3\n");

  await look();
  expect(readdirSync(path)).toHaveLength(3);
  advance(120_000);
  await look();
  // As if the process had died before it moved the file.
  writeFileSync(join(path, "monday.csv"), monday);
  expect((await api.get("/api/incidents")).incidents).toMatchObject([{ kind: "ingestion", model_name: "delivery" }]);
  writeFileSync(join(path, "same-ids.csv"), toCsv(orders(100, { seed: 3 })));
  await look();

  expect(readdirSync(path).sort()).toEqual(["done", "rejected", "tuesday.csv.part"]);
  const reasons = readdirSync(join(path, "rejected")).map((name) => readFileSync(join(path, "rejected", name), "utf8"));
  expect(reasons).toEqual(
    expect.arrayContaining([/line 2/i, /the same `id`/].map((cause) => expect.stringMatching(cause))),
  );
  expect((await api.post("/api/models/delivery/checks")).check.rows.current).toBe(100);
});

test("a watched folder that is gone is one incident about its model, until it is back", async () => {
  const path = join(temporaryFolder(), "actuals");
  const { api, ctx } = await testServer();
  const config = { ...ctx.config, watched_folders: [{ path, model: "delivery", kind: "labels", settle_seconds: 1 }] };
  const look = async () => {
    await takeInWatchedFiles({ ...ctx, config }, new AbortController().signal);
    return (await api.get("/api/incidents")).incidents;
  };
  await look();
  const description = `No labels are being taken from ${path}. The folder does not exist. Is its disk mounted?`;
  expect(await look()).toMatchObject([{ kind: "source", model_name: "delivery", description, resolved_at: null }]);
  mkdirSync(path);
  expect(await look()).toMatchObject([{ resolved_at: expect.any(String) }]);
});

test("a watched folder takes a folder of parts once it is marked as finished, and only once", async () => {
  const path = temporaryFolder();
  const { api, ctx, advance } = await testServer();
  await deliveryModel(api);
  const config = { ...ctx.config, watched_folders: [{ path, model: "delivery", kind: "batches", settle_seconds: 1 }] };
  const rows = orders(100, { seed: 2 });
  const parts = { "part-0": toCsv(rows.slice(0, 40)), "part-1": toCsv(rows.slice(40)) };
  advance(120_000);
  for (const [files, left] of [
    [parts, "monday"],
    [{ _SUCCESS: "" }, "done"],
    [{ ...parts, _SUCCESS: "" }, "done"],
  ]) {
    mkdirSync(join(path, "monday"), { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(path, "monday", name), text);
    await takeInWatchedFiles({ ...ctx, config }, new AbortController().signal);
    expect(readdirSync(path)).toEqual([left]);
  }
  expect((await api.post("/api/models/delivery/checks")).check.rows.current).toBe(100);
});

test("the sweep removes an old file that no row names, and no other", async () => {
  const { api, ctx } = await testServer();
  await deliveryModel(api);
  const folder = join(ctx.dataDir, "models/1");
  const named = readdirSync(folder);
  const [old, recent] = [randomUUID(), randomUUID()].map((name) => `${name}.parquet`);
  for (const name of [old, recent]) writeFileSync(join(folder, name), "");
  for (const name of [old, ...named]) utimesSync(join(folder, name), 0, 0);
  await sweepStrayFiles(ctx);
  expect(readdirSync(folder).sort()).toEqual([...named, recent].sort());
});

test("the sweep removes the rows that a killed trainer was given, once its run has ended", async () => {
  const { api, ctx } = await testServer();
  const thread_id = await escalate(api);
  const folder = join(ctx.dataDir, "models/1/training");
  mkdirSync(join(folder, thread_id, "attempt-1"), { recursive: true });
  await sweepStrayFiles(ctx);
  expect(readdirSync(folder)).toEqual([thread_id]);
  await api.post("/api/resume", { thread_id, decision: "reject" });
  await sweepStrayFiles(ctx);
  expect(readdirSync(folder)).toEqual([]);
});

test("the heartbeat address is called", async () => {
  const monitor = createServer((_, response) => response.end());
  await once(monitor.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void monitor.close());
  const called = once(monitor, "request");
  await testServer(testEnvironment({ heartbeat_url: `http://127.0.0.1:${monitor.address().port}/ping` }));
  expect((await called)[0].url).toBe("/ping");
});

test("a start after a crash records the outage, and one after a clean stop does not", async () => {
  const env = testEnvironment();
  await (await serverProcess(env)).kill("SIGKILL");
  await (await serverProcess(env)).kill("SIGTERM");
  const { api } = await serverProcess(env);
  expect((await api.get("/api/incidents")).incidents).toMatchObject([{ kind: "system", source: "outage" }]);
});

test("a killed process's scratch folder is removed, and a living one's is not", async () => {
  const { ctx } = await testContext();
  const folderOf = (pid) => mkdtempSync(join(tmpdir(), `driftpen-scratch-${pid}-`));
  const [dead, living, ownEarlier] = [spawnSync("true").pid, process.ppid, process.pid].map(folderOf);
  onTestFinished(() => rmSync(living, { recursive: true }));
  utimesSync(ownEarlier, 0, 0);
  await withScratch(async (scratch) => {
    await sweepStrayFiles(ctx);
    expect([dead, living, ownEarlier, dirname(scratch())].map(existsSync)).toEqual([false, true, false, true]);
  });
});

test("retention lets go of old references, but not of the one in force or the one that a rollback brings", async () => {
  const { api, ctx, advance } = await testServer();
  await deliveryModel(api, { settings: { retention_days: 30 } });
  await approve(api, (await checkRows(api)).investigation.thread_id);
  for (const seed of [3, 4]) await api.put("/api/models/delivery/reference", toCsv(orders(600, { seed })));
  const kept = async () => {
    await applyRetention(ctx);
    return (await ctx.db.select().from(references)).map(({ id }) => id);
  };
  expect(await kept()).toEqual([1, 2, 3, 4]);
  advance(31 * DAY);
  expect(await kept()).toEqual([1, 2, 4]);
  await api.post("/api/models/delivery/rollback");
  expect((await checkRows(api, "delivery", orders(600, { seed: 5, firstId: 9000 }))).check.status).toBe("stable");
});
