import { randomNormal } from "d3-random";
import { eq } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { DAY } from "@/lib/platform/clock";
import { checks } from "@/lib/platform/db/schema/checks";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { write } from "@/lib/platform/db/write";
import { checkRows, deliveryModel, orders, toCsv } from "@/tests/support/rows";
import { testServer } from "@/tests/support/server";

const PATH = "/api/models/delivery";
const harmed = orders(1000, { seed: 2, firstId: 1000, delay: 2 });
const unlabelled = harmed.map(({ minutes, late, ...features }) => features);
const labelsOf = (rows) => toCsv(rows.map(({ id, minutes }) => ({ id, minutes })));
const poll = (look) => expect.poll(look, { timeout: 30_000 });

async function windowWithoutLabels(settings = {}) {
  const server = await testServer();
  await deliveryModel(server.api, { settings });
  const { check, investigation } = await checkRows(server.api, "delivery", unlabelled);
  expect([check.status, check.metric, investigation]).toEqual(["stable", null, null]);
  return { ...server, window: () => server.api.get(`${PATH}/checks/${check.id}`) };
}

const pending = async (api) => (await api.get("/api/approvals?status=pending")).approvals;

test("late labels update their window, and open an investigation although no input drifted", async () => {
  const { api, window } = await windowWithoutLabels();
  const counts = await api.post(`${PATH}/labels`, labelsOf([...harmed, { id: "unknown", minutes: 1 }]));
  expect(counts).toEqual({ matched: 1000, unmatched: 1 });
  await poll(() => pending(api)).toMatchObject([{ action: "retrain" }]);
  expect(await window()).toMatchObject({ labelled_rows: 1000, matures_at: null });
});

test("no retrain is proposed that the model's own gate would reject", async () => {
  const { api } = await windowWithoutLabels({ gate: { tolerances: { least_gain: 0.95 } } });
  await api.post(`${PATH}/labels`, labelsOf(harmed));
  await poll(() => pending(api)).toMatchObject([{ action: "acknowledge" }]);
});

test("labels that are complete count before the declared delay has passed", async () => {
  const { api, window } = await windowWithoutLabels({ label_delay_hours: 48 });
  expect(await window()).toMatchObject({ labels: { state: "provisional" }, matures_at: expect.any(String) });
  await api.post(`${PATH}/labels`, labelsOf(harmed));
  await poll(() => pending(api)).toHaveLength(1);
  expect(await window()).toMatchObject({ labels: { state: "complete" }, matures_at: null });
});

test("the labels of the quickest orders leave a window provisional, and name what sets them apart", async () => {
  const { api, window } = await windowWithoutLabels();
  await api.post(`${PATH}/labels`, labelsOf(harmed.toSorted((a, b) => a.distance - b.distance).slice(0, 400)));
  await poll(window).toMatchObject({ labelled_rows: 400, labels: { state: "provisional", skewed_by: "distance" } });
  expect((await api.get("/api/threads")).threads).toEqual([]);
});

test("labels of which one class comes sooner are provisional until a window has its usual share, and others are fair", async () => {
  const { api } = await testServer();
  // No score or feature can tell these labels apart.
  const random = seededRandom(3);
  const tosses = (seed) =>
    orders(300, { seed, firstId: 1000 * seed }).map((row) => ({ ...row, heads: Number(random() < 0.4) }));
  await api.post("/api/models", { name: "delivery", task: "classification", columns: { id: "id", label: "heads" } });
  await api.put(`${PATH}/reference`, toCsv(tosses(1)));
  const isEver = (_, row) => row % 5 > 0;
  async function statesAfter(seed, cut) {
    const rows = tosses(seed);
    const { check } = await checkRows(
      api,
      "delivery",
      rows.map(({ heads, ...rest }) => rest),
    );
    const states = [];
    for (const file of cut(rows.filter(isEver))) {
      await api.post(`${PATH}/labels`, toCsv(file.map(({ id, heads }) => ({ id, heads }))));
      await api.post(`${PATH}/checks`);
      states.push((await api.get(`${PATH}/checks/${check.id}`)).labels.state);
    }
    return states;
  }
  const inThree = (rows) => [0, 1, 2].map((part) => rows.filter((_, row) => row % 3 === part));
  const headsFirst = (rows) => {
    const [few, ...rest] = inThree(rows.filter(({ heads }) => !heads));
    return [rows.filter(({ heads }) => heads), few, rest.flat()];
  };
  expect(await statesAfter(2, (rows) => [rows])).toEqual(["fair"]);
  expect(await statesAfter(3, headsFirst)).toEqual(["provisional", "provisional", "fair"]);
  expect(await statesAfter(4, inThree)).toEqual(["fair", "fair", "fair"]);
});

test("a correction replaces the label before it", async () => {
  const { api, window } = await windowWithoutLabels({ label_delay_hours: 48 });
  await api.post(`${PATH}/labels`, labelsOf(harmed));
  await vi.waitUntil(async () => (await window()).metric?.value > 8, { timeout: 30_000 });
  await api.post(`${PATH}/labels`, labelsOf(orders(1000, { seed: 2, firstId: 1000 })));
  await poll(async () => (await window()).metric.value).toBeLessThan(2.2);
});

test("labels that come before their rows are kept, and 1.0 is the class 1", async () => {
  const { api } = await testServer();
  await deliveryModel(api, { task: "classification", columns: { id: "id", label: "late", ignore: ["minutes"] } });
  const rows = orders(400, { seed: 2, firstId: 1000 });
  const early = await api.post(`${PATH}/labels`, toCsv(rows.map(({ id, late }) => ({ id, late: late.toFixed(1) }))));
  const { check } = await checkRows(
    api,
    "delivery",
    rows.map(({ late, ...rest }) => rest),
  );
  expect(early).toEqual({ matched: 0, unmatched: 400 });
  expect(check.performance).toMatchObject({ rows: 400, classes: [{ name: "0" }, { name: "1" }] });
  expect(check.performance.metrics.accuracy.value).toBeGreaterThan(0.9);
});

test("a mature row with no label takes the declared one", async () => {
  const { api, advance } = await testServer();
  const columns = { id: "id", label: "late", ignore: ["minutes"] };
  await deliveryModel(api, { task: "classification", columns, settings: { label_delay_hours: 24, missing_label: 0 } });
  const rows = orders(400, { seed: 2, firstId: 1000 });
  const { check } = await checkRows(
    api,
    "delivery",
    rows.map((row) => ({ ...row, late: row.late || "" })),
  );
  expect(check.labelled_rows).toBeLessThan(300);
  advance(2 * DAY);
  await poll(() => api.get(`${PATH}/checks/${check.id}`)).toMatchObject({ labelled_rows: 400, matures_at: null });
});

test("a window that has lost its rows keeps its figures when it is scored again, and blocks no check", async () => {
  const { api, ctx } = await testServer();
  await deliveryModel(api);
  const { check } = await checkRows(api, "delivery", orders(300, { seed: 2, firstId: 1000 }));
  await write(ctx, async ({ db }) => {
    await db.update(checks).set({ rescore_token: 1 });
    await db.delete(rowFiles).where(eq(rowFiles.check_id, check.id));
  });
  await api.post("/api/models/delivery/checks");
  expect(await api.get(`/api/models/delivery/checks/${check.id}`)).toEqual(check);
});

test("a healthy model with 0.3% positives pages nobody, though its first labels make it look useless", async () => {
  const random = seededRandom(5);
  const normal = randomNormal.source(random)();
  const payments = (prefix: string) =>
    Array.from({ length: 20_000 }, (_, i) => {
      const fraud = Number(random() < 0.003);
      return { id: prefix + i, score: (1 / (1 + Math.exp(5 - 2.4 * fraud - normal()))).toFixed(5), fraud };
    });
  const { api, advance } = await testServer();
  const columns = { id: "id", label: "fraud", score: "score" };
  await api.post("/api/models", {
    name: "fraud",
    task: "classification",
    columns,
    settings: { label_delay_hours: 720 },
  });
  expect((await api.put("/api/models/fraud/reference", toCsv(payments("r")))).metric).toBe("average_precision");
  const month = payments("m");
  const { check } = await checkRows(
    api,
    "fraud",
    month.map(({ fraud, ...row }) => row),
  );
  const send = (rows) => api.post("/api/models/fraud/labels", toCsv(rows.map(({ id, fraud }) => ({ id, fraud }))));
  const window = () => api.get(`/api/models/fraud/checks/${check.id}`);

  // Reviewers clear the highest scores at once, and customers report the frauds that the model missed.
  const early = month.filter(({ score, fraud }) => Number(score) > 0.06 !== (fraud === 1));
  await send(early);
  await poll(window).toMatchObject({ labelled_rows: early.length, matures_at: expect.any(String) });
  expect((await window()).performance.metrics.auc.value).toBeLessThan(0.5);
  await send(month);
  advance(31 * DAY);
  await poll(window).toMatchObject({ labelled_rows: 20_000, matures_at: null });
  expect((await window()).performance.metrics.auc.value).toBeGreaterThan(0.9);
  expect((await api.get("/api/threads")).threads).toEqual([]);
});
