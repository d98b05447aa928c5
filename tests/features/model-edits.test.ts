import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { dataPath, modelFolder } from "@/lib/platform/files";
import { approve, harmedOwnModel, hostWithCommands, logged } from "@/tests/support/own-model";
import { allEnded } from "@/tests/support/processes";
import { checkRows, deliveryModel, orders, toCsv } from "@/tests/support/rows";
import { finishedThread, testServer } from "@/tests/support/server";

const MODEL = "/api/models/delivery";

test("an edit changes only what it names, and one that does not fit is refused whole", async () => {
  const { api } = await testServer();
  await deliveryModel(api, {
    description: "Minutes to the door",
    settings: { label_delay_hours: 2, encoding: "utf-8" },
  });
  const edited = await api.patch(MODEL, { metric: "rmse", settings: { label_delay_hours: null, missing: ["?"] } });
  expect(edited).toMatchObject({ metric: "rmse", description: "Minutes to the door" });
  expect(edited.settings).toEqual({ encoding: "utf-8", missing: ["?"] });

  for (const [edit, cause] of [
    [{ metric: "f1" }, "does not suit regression"],
    [{ trainer: "constructor" }, 'no "constructor" under trainers'],
    [{ columns: { label: "seconds" } }, "no column `seconds`"],
    [{ columns: { time: "zone" } }, "`zone`"],
    [{ settings: { thresholds: { psi: -1 } } }, "thresholds.psi"],
  ] as const) {
    expect((await api.request("PATCH", MODEL, { description: "", ...edit })).body.error.message).toContain(cause);
  }
  expect(await api.get(MODEL)).toEqual(edited);
});

test("a change of metric restates the earlier checks in it", async () => {
  const { api } = await testServer();
  await deliveryModel(api);
  const { check } = await checkRows(api, "delivery", orders(300, { seed: 2, firstId: 1000 }));
  await api.patch(MODEL, { metric: "rmse" });
  expect(check.metric).toEqual(check.performance.metrics.mae);
  expect((await api.get(`${MODEL}/checks/${check.id}`)).metric).toEqual(check.performance.metrics.rmse);
});

test("archiving withdraws the open approval and refuses rows, until the model is restored", async () => {
  const { api } = await testServer();
  await deliveryModel(api);
  const { investigation } = await checkRows(api);
  const send = async () => (await api.request("POST", `${MODEL}/batches`, toCsv(orders(10)))).status;

  await api.patch(MODEL, { state: "archived" });
  expect((await finishedThread(api, investigation.thread_id)).approval.status).toBe("superseded");
  expect(await send()).toBe(409);
  expect((await api.request("POST", "/api/diagnose", { drift_report: { model_name: "delivery" } })).status).toBe(409);
  await api.patch(MODEL, { state: "paused" });
  expect(await send()).toBe(200);
});

test("deleting a model ends its trainer, removes its files and frees its name", async () => {
  const { env, trainer } = hostWithCommands();
  const { api, ctx } = await testServer(env);
  trainer.behave("hang");
  await api.post("/api/resume", { thread_id: await harmedOwnModel(api), decision: "approve" });
  const { pids } = await trainer.called();

  expect((await api.request("DELETE", MODEL)).status).toBe(200);
  await allEnded(pids);
  await vi.waitUntil(() => !existsSync(dataPath(ctx, modelFolder(1))), { timeout: 45_000 });
  expect(await api.get("/api/history")).toMatchObject({ runs: [], registry: [], incidents: [], proposals: [] });
  await deliveryModel(api);
});

test("a model that began with the built-in learner can go over to a trainer's, and log its predictions", async () => {
  const { api } = await testServer(hostWithCommands().env);
  await deliveryModel(api, { trainer: "mine", deploy_hook: "mine" });
  const { investigation } = await checkRows(api);
  expect((await approve(api, investigation.thread_id)).outcome).toContain("log its predictions");
  const later = (seed: number) => orders(600, { seed, firstId: seed * 1000, delay: 2 });
  expect((await checkRows(api, "delivery", later(3))).check.metric).toBeNull();

  await api.patch(MODEL, { columns: { prediction: "eta" } });
  expect((await checkRows(api, "delivery", logged(later(4), 6))).check.metric.value).toBeLessThan(2);
});

test("settings for more columns than a table can have are refused, and a refusal is never long", async () => {
  const { api } = await testServer();
  const types = Object.fromEntries(Array.from({ length: 2001 }, (_, i) => [`column_${i}`, "numeric"]));
  for (const fields of [{ settings: { types } }, { columns: types }]) {
    const { status, body } = await api.request("POST", "/api/models", { name: "wide", task: "regression", ...fields });
    expect([status, body.error.message.length < 600]).toEqual([400, true]);
  }
});

test("a malformed name is refused, and an odd one can be found by its address", async () => {
  const { api } = await testServer();
  const create = (name: unknown) => api.request("POST", "/api/models", { name, task: "regression", columns: {} });
  for (const name of ["", " ", ".", " .. ", "new", "a\nb", "a\0", "a\ud800", "x".repeat(201), 7, null]) {
    expect((await create(name)).body.error, JSON.stringify(name)).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("name"),
    });
  }
  for (const name of ["../up", "a/b?c#d", "100%", "%2F", "é 🛵", "__proto__"]) {
    await create(name);
    expect((await api.get(`/api/models/${encodeURIComponent(name)}`)).name).toBe(name);
  }
  expect((await api.request("GET", "/api/models/%E0%A4%A")).status).toBe(404);
});
