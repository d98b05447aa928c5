import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { DAY } from "@/lib/platform/clock";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { feeds } from "@/lib/platform/db/schema/sources";
import { write } from "@/lib/platform/db/write";
import { dataPath } from "@/lib/platform/files";
import { copyRows } from "@/lib/platform/sources/copy";
import { withSource } from "@/lib/platform/sources/open";
import { select } from "@/lib/platform/sources/select";
import { withConnection } from "@/lib/platform/tables/duckdb";
import { simulatedCalls } from "@/tests/support/calls";
import { temporaryFolder } from "@/tests/support/folders";
import { toCsv } from "@/tests/support/rows";
import { testServer } from "@/tests/support/server";
import { FED, LATER, logged, MINUTE, openIncidents, START } from "@/tests/support/sources";
import { feedModel, warehouse } from "@/tests/support/warehouse";

const NO_ID = { time: "at", label: "minutes" };
const MODEL = "/api/models/delivery";
const LOG = { source: "shop", table: "log" };

/** A server, and a table `log` with one day of a thousand rows. */
async function shop() {
  const { postgres, insert, env } = await warehouse();
  const server = await testServer(env);
  await insert("log", logged(1000));
  let next = 1000;
  const add = (count: number, start: number, changes = {}) => {
    next += count;
    const rows = logged(count, { seed: next, firstId: next - count, start });
    return insert(
      "log",
      rows.map((row) => ({ ...row, ...changes })),
    );
  };
  const newRows = async () => (await server.api.post(`${MODEL}/checks`)).check.rows.current;
  const feed = async () => (await server.api.get(`${MODEL}/feeds`)).feeds[0];
  return { ...server, postgres, insert, add, newRows, feed };
}

test("a row that commits late is counted, and once, with ids or without", async () => {
  for (const columns of [FED.columns, NO_ID]) {
    const { postgres, insert, insertion, env } = await warehouse();
    const { api } = await testServer(env);
    await insert("log", logged(1000));
    const check = await feedModel(api, "log", { ...FED, columns });
    const rows = logged(900, { seed: 2, firstId: 1000, start: LATER });

    const slow = await postgres.connect();
    await slow.query("BEGIN");
    await slow.query(...insertion("log", rows.slice(0, 100)));
    await insert("log", [...rows.slice(100), { ...rows[0], id: "future", at: "2999-01-01" }]);
    expect(await check()).toMatchObject({ rows: { current: 800 }, window_end: rows[899].at });
    await slow.query("COMMIT").finally(() => slow.end());
    const atOnce = await Promise.all([check(), check(), check()]);
    expect(atOnce.map(({ rows }) => rows.current).sort()).toEqual([0, 0, 100]);

    await insert("log", logged(300, { seed: 3, firstId: 2000, start: LATER + 300 * MINUTE }));
    expect((await check()).rows.current).toBe(300);
    await api.put("/api/models/delivery/feeds/rows", { source: "shop", table: "log", lateness_minutes: 1000 });
    expect((await check()).status).toBe("insufficient_data");
  }
});

test("a definition attaches a feed, leaves its place alone when applied again, and detaches it", async () => {
  const { api, add, newRows, feed } = await shop();
  const since = new Date(LATER).toISOString();
  const fed = { ...FED, feeds: { rows: { ...LOG, since }, labels: LOG } };
  const absent = { ...FED, name: "other", feeds: { rows: { ...LOG, table: "absent" } } };
  expect((await api.request("POST", "/api/apply", { models: [fed, absent] })).body.error.message).toContain('"other"');
  expect((await api.get("/api/models")).models).toEqual([]);

  await api.put(MODEL, fed);
  await api.put(`${MODEL}/reference`, toCsv(logged(1000)));
  await add(300, LATER);
  expect(await newRows()).toBe(300);
  expect((await api.put(MODEL, fed)).changes).toEqual([]);
  expect((await api.put(MODEL, await api.get(`${MODEL}/definition`))).changes).toEqual([]);
  const slower = { ...FED, feeds: { rows: { ...LOG, since, lateness_minutes: 5 } } };
  expect([(await api.put(MODEL, slower)).result, await newRows()]).toEqual(["updated", 0]);
  await api.put(MODEL, FED);
  expect(await feed()).toBeUndefined();
});

test("by default, rows that are loaded weeks behind the live ones are read, and unchanged days are not", async () => {
  for (const columns of [FED.columns, NO_ID]) {
    const { postgres, insert, env } = await warehouse();
    const { api } = await testServer(env);
    await insert("log", logged(1000));
    await postgres.run("CREATE VIEW shown AS SELECT * FROM log");
    const check = await feedModel(api, "shown", { ...FED, columns });
    const onDay = (day: number, count: number, seed: number) =>
      insert("log", logged(count, { seed, firstId: 1000 * seed, start: LATER + (day * 24 * 60 + seed) * MINUTE }));
    for (const day of [0, 5, 25]) await onDay(day, 100, day + 2);
    expect((await check()).rows.current).toBe(300);

    await postgres.run("UPDATE log SET minutes = minutes + 1");
    await onDay(0, 150, 30);
    await onDay(10, 50, 31);
    // Copying a row of day 5 would now divide by zero.
    await postgres.run(`CREATE OR REPLACE VIEW shown AS SELECT id, line + 0 * (1 / (line - 7000)) AS line,
      at, distance, basket, weight, items, zone, rainy, minutes FROM log`);
    expect((await check()).rows.current).toBe(200);
    expect((await check()).rows.current).toBe(0);
  }
});

test("a table of fixed length, and a day that is loaded afresh, give each row once", async () => {
  const { postgres, insert, env } = await warehouse();
  const { api } = await testServer(env);
  await insert("log", logged(1000));
  const check = await feedModel(api);
  const rows = logged(400, { seed: 2, firstId: 1000, start: LATER });
  const sizes = [];
  for (const held of [rows.slice(0, 200), rows.slice(100, 300), rows.slice(0, 50), rows]) {
    await postgres.run("TRUNCATE log");
    await insert("log", held);
    sizes.push((await check()).rows.current);
  }
  expect(sizes).toEqual([200, 100, 0, 100]);
});

test("labels that are filled in or corrected beside their rows are found by the rows' own time", async () => {
  const { postgres, insert, env } = await warehouse();
  const { api } = await testServer(env);
  const unlabelled = (day: number) =>
    logged(200, { seed: 2, firstId: 1000 * day, start: START + day * 24 * 60 * MINUTE }).map((row) => ({
      ...row,
      minutes: null,
    }));
  await insert("log", [...logged(1000), ...unlabelled(1), ...unlabelled(9)]);
  const check = await feedModel(api);
  await api.put("/api/models/delivery/feeds/labels", { source: "shop", table: "log" });
  const { id } = await check();
  for (const [lines, labelled] of [
    ["line >= 9000", 200],
    ["line >= 1000", 400],
  ]) {
    await postgres.run(`UPDATE log SET minutes = 30 WHERE ${lines}`);
    await check();
    await expect.poll(async () => (await api.get(`/api/models/delivery/checks/${id}`)).labelled_rows).toBe(labelled);
  }

  const error = async () => (await api.get(`/api/models/delivery/checks/${id}`)).metric.value;
  const first = await error();
  for (const minutes of [500, 30]) {
    await postgres.run(`UPDATE log SET minutes = ${minutes} WHERE line >= 1000`);
    await check();
    await expect.poll(async () => (await error()) === first).toBe(minutes === 30);
  }
});

test("labels come from a table of their own, by a time with no zone and a NUMERIC id too long for a double", async () => {
  const { postgres, insert, env } = await warehouse();
  const { api } = await testServer(env);
  const rows = logged(500, { seed: 2, start: LATER }).map((row) => ({
    ...row,
    id: `${10n ** 24n + BigInt(row.line)}`,
  }));
  await insert("log", [...logged(1000), ...rows.map((row) => ({ ...row, minutes: null }))]);
  await postgres.run("CREATE TABLE outcomes (id numeric(30), minutes numeric, known_at timestamp)");
  const check = await feedModel(api);
  await api.put("/api/models/delivery/feeds/labels", { source: "shop", table: "outcomes", time: "known_at" });
  const { id, labelled_rows } = await check();
  expect(labelled_rows).toBe(0);

  const outcomes = rows.slice(0, 400).map((row) => ({ ...row, known_at: "2026-03-03 12:00" }));
  const sql = "INSERT INTO outcomes SELECT * FROM json_populate_recordset(NULL::outcomes, $1)";
  await postgres.run(sql, [JSON.stringify(outcomes)]);
  await check();
  expect((await api.get(`/api/models/delivery/checks/${id}`)).labelled_rows).toBe(400);
  expect((await api.get("/api/models/delivery/feeds")).feeds[1].read_to).toBe("2026-03-03T12:00:00.000Z");
});

test.each([FED.columns, NO_ID, { label: "minutes" }])(
  "a feed leaves out the reference's rows, with roles %o",
  async (columns) => {
    const { api, add, newRows, feed } = await shop();
    await api.post("/api/models", { ...FED, columns });
    await api.put(`${MODEL}/reference/source`, LOG);
    await add(20, START + 5 * MINUTE);
    await add(300, START + 60 * MINUTE, { distance: 50 });
    await api.put(`${MODEL}/feeds/rows`, { ...LOG, table: "public.log", time: "at" });
    expect((await feed()).read_to).toBe(new Date(START + 999_000).toISOString());
    expect([await newRows(), await newRows()]).toEqual([320, 0]);
  },
);

test("a feed starts at the end of a reference that came after it, or was of a period, or went by another column", async () => {
  const { postgres, api, add, newRows } = await shop();
  await postgres.run("CREATE VIEW dated AS SELECT *, at::date AS day FROM log");
  await add(500, LATER);
  const dated = { ...LOG, table: "dated" };
  await api.post("/api/models", FED);
  await api.put(`${MODEL}/feeds/rows`, { ...dated, time: "day" });
  await api.put(`${MODEL}/reference/source`, dated);
  const period = { since: new Date(LATER).toISOString(), until: new Date(LATER + 400_000).toISOString() };
  await api.put(`${MODEL}/reference/source`, { ...dated, ...period });
  expect(await newRows()).toBe(100);

  await add(40, LATER + 60 * MINUTE);
  await api.put(`${MODEL}/reference/source`, dated);
  expect(await newRows()).toBe(40);
});

test("a reference that was taken back holds no row from a feed", async () => {
  const { api, insert, newRows } = await shop();
  await insert("training", logged(800, { seed: 2, firstId: 5000 }));
  await api.post("/api/models", FED);
  await api.put(`${MODEL}/reference/source`, LOG);
  await api.put(`${MODEL}/reference/source`, { ...LOG, table: "training" });
  await api.put(`${MODEL}/feeds/rows`, LOG);
  expect(await newRows()).toBe(1000);
});

test.each(["at", "day"])("a table that scores the same customers each day loses no day, read by `%s`", async (time) => {
  const { postgres, api, insert, newRows } = await shop();
  await postgres.run("CREATE VIEW dated AS SELECT *, at::date AS day FROM log");
  await api.post("/api/models", { ...FED, columns: { ...FED.columns, time } });
  await api.put(`${MODEL}/reference/source`, { ...LOG, table: "dated" });
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, table: "dated" });
  const score = (day: number) => insert("log", logged(500, { start: START + day * DAY }));
  const sizes = [];
  for (const days of [[1], [2], [3, 4], []]) {
    for (const day of days) await score(day);
    sizes.push(await newRows());
  }
  expect(sizes).toEqual([500, 500, 1000, 0]);
});

test("the same customers count each day for a model with no time column too", async () => {
  const { api, insert, newRows } = await shop();
  await api.post("/api/models", { ...FED, columns: { id: "id", label: "minutes" } });
  await api.put(`${MODEL}/reference/source`, LOG);
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, time: "at" });
  for (const day of [1, 2]) {
    await insert("log", logged(500, { start: START + day * DAY }));
    expect(await newRows()).toBe(500);
  }
  expect(await openIncidents(api)).toMatchObject([
    { severity: "low", description: expect.stringContaining("columns.time") },
  ]);
});

test("rows that share a name do not stop a feed: a later writing corrects, and twins are reported", async () => {
  const { postgres, api, add, newRows } = await shop();
  await postgres.run("ALTER TABLE log ADD written_at timestamptz; UPDATE log SET written_at = at");
  await api.post("/api/models", FED);
  await api.put(`${MODEL}/reference/source`, LOG);
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, time: "written_at" });
  await add(200, LATER, { minutes: null, written_at: "2026-03-03" });
  const { id } = (await api.post(`${MODEL}/checks`)).check;
  await postgres.run("UPDATE log SET minutes = 30, weight = 1, written_at = '2026-03-09' WHERE line >= 1050");
  expect([await newRows(), await openIncidents(api)]).toEqual([0, []]);
  await expect.poll(async () => (await api.get(`${MODEL}/checks/${id}`)).labelled_rows).toBe(150);

  await add(30, LATER, { id: "twin", at: "2026-03-10", written_at: "2026-03-10" });
  expect(await newRows()).toBe(1);
  expect(await openIncidents(api)).toMatchObject([
    { severity: "high", description: expect.stringMatching(/^29 rows/) },
  ]);
});

test("a label finds its row by the row's time, but not by a time of labelling under the same name", async () => {
  const { postgres, api, insert } = await shop();
  const check = await feedModel(api);
  const score = async (day: number, firstId: number) => {
    await insert(
      "log",
      logged(200, { firstId, start: START + day * DAY }).map((row) => ({ ...row, minutes: null })),
    );
    return (await check()).id;
  };
  const ids = [await score(1, 1000), await score(2, 1000), await score(3, 2000)];
  await postgres.run("CREATE TABLE outcomes (id text, minutes numeric, at timestamptz)");
  await api.put(`${MODEL}/feeds/labels`, { ...LOG, table: "outcomes" });
  async function label(at: string, rows: string) {
    await postgres.run(`INSERT INTO outcomes SELECT id, 30, ${at} FROM log WHERE ${rows}`);
    await check();
    return Promise.all(ids.map(async (id) => (await api.get(`${MODEL}/checks/${id}`)).labelled_rows));
  }
  expect(await label("at", "at >= '2026-03-03Z' AND line < 1150")).toEqual([0, 150, 0]);
  expect(await label("'2026-03-20'", "line >= 2000")).toEqual([0, 150, 200]);
  expect(await label("'2026-03-21'", "line = 1199")).toEqual([0, 150, 200]);
  expect(await openIncidents(api)).toMatchObject([{ description: expect.stringMatching(/^2 labels/) }]);
});

test("a feed keeps its place while it is detached, or another table is attached", async () => {
  const { postgres, api, insert, add, newRows } = await shop();
  await postgres.run("ALTER TABLE log ADD loaded_at timestamptz DEFAULT '2026-06-01'");
  await feedModel(api, "log", { ...FED, columns: NO_ID });
  await add(200, LATER);
  expect(await newRows()).toBe(200);

  await api.request("DELETE", `${MODEL}/feeds/rows`);
  await add(30, LATER + MINUTE);
  expect([await newRows(), await api.get(`${MODEL}/feeds`)]).toEqual([0, { feeds: [] }]);
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, since: new Date(LATER).toISOString() });
  expect(await newRows()).toBe(30);

  await insert("other", logged(70, { seed: 5, start: LATER }));
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, table: "other" });
  await add(10, LATER + MINUTE);
  expect(await newRows()).toBe(70);
  const byOtherTime = await api.request("PUT", `${MODEL}/feeds/rows`, { ...LOG, time: "loaded_at" });
  expect(byOtherTime.body.error.message).toContain("has been read by `at`");
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, table: "public.log" });
  expect(await newRows()).toBe(10);
});

test.each([FED.columns, NO_ID])(
  "rows that are months late, or have no time, are read once, with roles %o",
  async (columns) => {
    const { postgres, api, add, newRows, feed } = await shop();
    await feedModel(api, "log", { ...FED, columns });
    await api.put(`${MODEL}/feeds/rows`, { ...LOG, lateness_minutes: 5 });
    await add(100, LATER);
    await add(100, LATER + 200 * DAY);
    expect(await newRows()).toBe(200);

    await add(25, LATER + MINUTE);
    await add(15, LATER + 50 * DAY);
    await add(7, LATER, { at: null });
    await add(2, LATER, { at: "-infinity" });
    await add(3, LATER, { at: "2999-01-01" });
    expect([await newRows(), await newRows()]).toEqual([49, 0]);
    expect((await feed()).unread).toEqual({ late: 0, untimed: 0, future: 3 });

    await postgres.run(
      "UPDATE log SET weight = weight + 1 WHERE isfinite(at); UPDATE log SET at = '2026-04-01' WHERE at IS NULL",
    );
    await add(4, LATER + 2 * MINUTE);
    expect([await newRows(), await openIncidents(api)]).toEqual([4, []]);
  },
);

test("attaching a table again does not make a feed that fails look well", async () => {
  const { postgres, api, feed } = await shop();
  await postgres.run("CREATE VIEW faulty AS SELECT * FROM log WHERE line / 0 > 1");
  await feedModel(api, "faulty");
  await postgres.run("UPDATE log SET at = at + interval '5 days'");
  expect((await api.request("POST", `${MODEL}/checks`)).status).toBe(409);
  await api.put(`${MODEL}/feeds/rows`, { ...LOG, table: "faulty" });
  expect((await feed()).error).toContain("division by zero");
  expect(await openIncidents(api)).toHaveLength(1);
});

const CELLS = ["id", "line", "at", "distance", "basket", "weight", "items", "zone", "rainy"];
const hashOf = (cells: string[]) => `md5(to_json([${cells.map((name) => `"${name}"::VARCHAR`)}])::VARCHAR) || 1`;

test.each([
  ["ids", FED.columns, "'id ' || id"],
  ["cells", NO_ID, hashOf(CELLS)],
  ["cells and labels", NO_ID, hashOf([...CELLS, "minutes"])],
])("a feed whose keys were made of %s goes on, and reports what came before its watermark", async (_, columns, key) => {
  const { ctx, api, insert, add, newRows, feed } = await shop();
  await feedModel(api, "log", { ...FED, columns });
  const day = new Date(LATER + 40 * DAY).toISOString();
  await add(100, LATER);
  await add(200, Date.parse(day));
  expect(await newRows()).toBe(300);

  const copy = `${temporaryFolder()}/copy.parquet`;
  await withSource(ctx.config, "shop", async (database) => copyRows(await select(database, "log"), copy));
  const [{ days }] = await ctx.db.select().from(feeds);
  const { seen_file_id } = days[days.length - 1];
  const [{ path }] = await ctx.db.select().from(rowFiles).where(eq(rowFiles.id, seen_file_id));
  const keys = `SELECT ${key} AS key FROM '${copy}' WHERE "at" >= '${day}'`;
  await withConnection((connection) => connection.run(`COPY (${keys}) TO '${dataPath(ctx, path)}' (FORMAT parquet)`));
  const watermark = new Date(LATER + 10 * DAY).toISOString();
  const stored = { watermark, recounted_at: null, days: [{ day, rows: 0, digest: "", seen_file_id }] };
  await write(ctx, (tx) => tx.db.update(feeds).set(stored));

  await insert("log", logged(50, { seed: 9, firstId: 1100, start: Date.parse(day) + 60 * MINUTE }));
  expect([await newRows(), await openIncidents(api)]).toEqual([50, []]);
  await add(5, Date.parse(day) + MINUTE);
  await add(8, LATER + MINUTE);
  expect([await newRows(), await newRows(), (await feed()).unread.late]).toEqual([5, 0, 8]);
  expect(await openIncidents(api)).toMatchObject([{ occurrences: 1, description: expect.stringMatching(/^8 rows/) }]);
});

test("a table of calls feeds live traffic, with its segments and its late feedback", async () => {
  const { postgres, insertion, env } = await warehouse();
  const { api } = await testServer(env);
  await postgres.run(
    "CREATE TABLE calls (id text, time timestamptz, prompt text, answer text, latency_ms real, tenant text, feedback int)",
  );
  const add = (seed: number, start: number) =>
    postgres.run(
      ...insertion(
        "calls",
        simulatedCalls(100, seed, (_, at) => ({ time: new Date(start + at), tenant: "acme" })),
      ),
    );
  await add(1, START);
  await add(2, LATER);
  const table = { source: "shop", table: "calls" };
  const definition = { kind: "traffic", columns: { segments: ["tenant"] }, feeds: { rows: table, labels: table } };
  for (const result of ["created", "unchanged"])
    expect(JSON.stringify(await api.put("/api/models/desk", definition))).toContain(result);
  const { check } = await api.post("/api/models/desk/checks", { window: { by: "time", period: "day" } });
  expect(check).toMatchObject({
    status: "stable",
    rows: { reference: 100 },
    traffic: { segments: [{ value: "acme" }] },
  });

  await postgres.run("UPDATE calls SET feedback = (id LIKE '1-%')::int");
  const { investigation } = await api.post("/api/models/desk/checks");
  expect(investigation.proposal.rationale).toContain("Bad feedback went from 0% to 100%");
  await api.put("/api/models/desk/reference/source", table);
  await add(3, LATER + DAY);
  expect((await api.post("/api/models/desk/checks")).check.rows).toEqual({ reference: 200, current: 100 });
});
