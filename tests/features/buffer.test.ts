import { readdirSync } from "node:fs";
import { join } from "node:path";
import { range } from "d3-array";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bufferBatch } from "@/lib/features/intake/buffer/accept";
import { flushBuffer } from "@/lib/features/intake/buffer/flush";
import { listUncheckedFiles } from "@/lib/features/intake/queries/files";
import { pathsOf } from "@/lib/features/intake/store";
import { getModel } from "@/lib/features/models/queries/models";
import { countBuffered, countWaitingRows } from "@/lib/features/models/queries/waiting";
import { models } from "@/lib/platform/db/schema/models";
import { write } from "@/lib/platform/db/write";
import { parquetScan, queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import { classifier } from "@/tests/support/roles";
import { toCsv } from "@/tests/support/rows";

const row = (id, cells = {}) => ({ id, x: 0.5, zone: "north", at: "2026-03-02", pred: 1, ...cells });
const REFERENCE = toCsv(range(40).map((i) => row(`r${i}`, { x: i / 7, zone: "ab"[i % 2], pred: i % 2, y: i % 2 })));

async function timedModel() {
  const server = await classifier(REFERENCE, { time: "at" });
  const model = await getModel(server.ctx, "m");
  return { ...server, model, buffered: () => countBuffered(server.ctx, model, ["batch", "labels"]) };
}

test("requests that come together get each its own answer, and a bad one fails alone", async () => {
  const { api, ctx, model, send, windows, buffered } = await timedModel();
  const files = () => readdirSync(join(ctx.dataDir, "models/1")).length;
  const before = files();
  const receipts = await Promise.all(range(40).map((i) => send("batches", i % 2 ? [row(i)] : toCsv([row(i)]))));
  expect(new Set(receipts.map(({ batch_id }) => batch_id)).size).toBe(40);
  expect(
    await send(
      "labels",
      [3, 4, 99].map((id) => ({ id, y: true })),
    ),
  ).toEqual({ matched: 2, unmatched: 1 });
  expect([files(), await buffered(), await countWaitingRows(ctx, model)]).toEqual([before, 43, 40]);

  const sent = [row(50), row(1), row(2, { x: 9 }), row(51, { at: "soon" }), row(52, { at: "2026-02-30" }), row(53)];
  const answers = await Promise.all(sent.map((each) => api.request("POST", "/api/models/m/batches", [each])));
  expect(answers.map(({ status, body }) => body.rows ?? status)).toEqual([1, 0, 409, 400, 400, 1]);
  const twins = await Promise.all([1, 1, 2].map((x) => api.request("POST", "/api/models/m/batches", [row(60, { x })])));
  expect(twins.filter(({ body }) => body.rows === 1)).toHaveLength(1);
  expect(await windows()).toEqual([[43, 2, 1]]);
});

test("a key keeps its receipt in the buffer and after it, and refuses other rows", async () => {
  const { send, refusal, windows } = await timedModel();
  const key = { "idempotency-key": "k" };
  const receipts = await Promise.all(range(3).map(() => send("batches", [row("a")], key)));
  expect(await refusal("batches", [row("b")], key)).toMatch(/^409 The Idempotency-Key/);
  expect(await windows()).toEqual([[1, 0, null]]);
  expect([...receipts, await send("batches", [row("a")], key)]).toEqual(Array(4).fill({ batch_id: 1, rows: 1 }));
});

test("a buffered label keeps its row when the id comes again, and reaches a checked window by itself", async () => {
  const { send, refusal, api, advance, buffered } = await timedModel();
  await send("batches", [row("a", { at: "2026-03-02T10:00:00.1234567+02:00" })]);
  const { check } = await send("checks");
  expect(await send("labels", [{ id: "a", y: 1 }])).toEqual({ matched: 1, unmatched: 0 });
  await send("batches", [row("a", { at: "2026-03-03" })]);
  advance(2000);
  const labelled = async () => (await api.get(`/api/models/m/checks/${check.id}`)).labelled_rows;
  await expect.poll(labelled, { timeout: 30_000 }).toBe(1);
  expect(await buffered()).toBe(1);
  expect(await refusal("labels", [{ id: "a", y: 0 }])).toMatch(/^409 Several rows/);
  expect((await send("checks")).check.labelled_rows).toBe(0);
});

test("one buffered batch or label can be taken back, and its name is then free", async () => {
  const { send, api, windows } = await timedModel();
  for (const id of ["a", "b", "c"]) await send("batches", [row(id), row(`${id}2`)]);
  for (const id of ["a", "c"]) await send("labels", [{ id, y: Number(id === "a") }]);
  for (const path of ["batches/2", "labels/2"]) {
    expect((await api.request("DELETE", `/api/models/m/${path}`)).status).toBe(200);
  }
  expect(await send("labels", [{ id: "b2", y: 0 }])).toEqual({ matched: 0, unmatched: 1 });
  expect(await send("batches", [row("b", { x: 7 })])).toMatchObject({ rows: 1 });
  expect(await windows()).toEqual([[5, 1, 1]]);
});

test("rows that the model has changed under are set aside aloud, and can be seen, read again or discarded", async () => {
  const { send, api, ctx, model, windows } = await timedModel();
  await send("batches", [row("a", { zone: "0.5" })]);
  await send("batches", [row("b", { zone: "north" })]);
  // As another process might, between its flush and its commit.
  const setColumns = (columns) => write(ctx, ({ db }) => db.update(models).set({ columns }));
  const spoil = () => setColumns({ ...model.columns, weight: "zone" }).then(() => flushBuffer(ctx, model));
  const path = "/api/models/m/set-aside";
  await spoil();
  expect(await api.post(path)).toEqual({ recovered_rows: 0, refusals: [expect.stringContaining("`zone`")] });
  await setColumns(model.columns);
  expect((await api.get("/api/history")).incidents).toMatchObject([{ description: /^1 row of batches 2 to 2/ }]);
  expect((await windows())[0][0]).toBe(1);

  expect(await api.get(path)).toEqual({ rows: [row("b")], labels: [] });
  expect(await api.post(path)).toEqual({ recovered_rows: 1, refusals: [] });
  expect((await windows()).map(([rows]) => rows)).toEqual([1, 1]);
  await send("batches", [row("c")]);
  await spoil();
  expect((await api.request("DELETE", path)).body).toEqual({ discarded_rows: 1 });
  expect(await api.get(path)).toEqual({ rows: [], labels: [] });
  expect((await api.get("/api/models/m/batches")).batches.map(({ batch_id }) => batch_id)).toEqual([3, 1]);
  expect((await api.get("/api/incidents")).incidents.filter(({ resolved_at }) => !resolved_at)).toEqual([]);
});

test("whatever the buffer takes is stored as the same rows in one file are, under the names that it gave them", async () => {
  const { ctx, api, model, send } = await timedModel();
  const text = fc.string({ unit: "binary", maxLength: 4 }).map((each) => JSON.stringify(each));
  const odd = fc.constantFrom(
    ...["null", "true", "-0", "1e999", "1.0", "[1]", '{"a":1}', '"\\ud800"', '""', '"NA"', '" 1"', '"1,5"', '"inf"'],
  );
  const cell = (...usual) => fc.oneof({ arbitrary: fc.oneof(...usual), weight: 12 }, odd, text);
  const moment = fc.date({ min: new Date("1969-12-30"), max: new Date("2026-03-01"), noInvalidDate: true });
  const ending = fc.constantFrom("Z", "", "999999Z", "+05:30", "001-08:00");
  const rows = fc.record({
    id: cell(
      fc.bigInt(0n, 2n ** 64n).map(String),
      fc.nat().map((n) => `${n}.0`),
      fc.nat().map((n) => `"0${n}.00"`),
      text,
    ),
    x: cell(
      fc.double().filter(Number.isFinite).map(String),
      fc.float().map((n) => `"${n}"`),
    ),
    zone: cell(fc.constantFrom('"a"', '" b "', '"TRUE"', "7", "2.50")),
    at: cell(fc.tuple(moment, ending).map(([at, end]) => `"${at.toISOString().replace("Z", end)}"`)),
    pred: cell(fc.constantFrom("0", "1", "1.0", '"1"', "false", '"True"')),
  });
  const taken = [];
  for (const cells of await fc.sample(rows, { seed: 5, numRuns: 300 })) {
    const json = `{${Object.entries(cells).map(([name, value]) => `"${name}":${value}`)}}`;
    if (await bufferBatch(ctx, "m", Buffer.from(json))) taken.push({ json, ...cells });
  }
  expect(taken.length).toBeGreaterThan(100);
  await flushBuffer(ctx, model);

  await api.post("/api/models", { name: "twin", task: "classification", columns: model.columns });
  await api.put("/api/models/twin/reference", REFERENCE);
  const all = `[${taken.map(({ json }) => json)}]`;
  expect(await api.post("/api/models/twin/batches?encoding=utf-8", all)).toMatchObject({ rows: taken.length });
  const stored = async (name) => {
    const paths = pathsOf(ctx, await listUncheckedFiles(ctx, await getModel(ctx, name)));
    const sql = `SELECT id, x, zone, "at"::VARCHAR, pred FROM ${parquetScan(paths)}`;
    return withConnection((connection) => queryRows(connection, sql));
  };
  expect(await stored("m")).toEqual(await stored("twin"));

  const labels = `[${taken.map(({ id, at }) => `{"id":${id},"at":${at},"y":1}`)}]`;
  expect(await send("labels", labels)).toEqual({ matched: taken.length, unmatched: 0 });
  expect(await countBuffered(ctx, model, ["labels"])).toBe(taken.length);
});
