import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, driftpen } from "@/tests/support/cli";
import { testEnvironment } from "@/tests/support/context";
import { PASSWORD, startPostgres } from "@/tests/support/postgres";
import { serverProcess, testServer } from "@/tests/support/server";
import { checkJson, csvFile, FED, logged, MINUTE, openIncidents, START } from "@/tests/support/sources";

const COLUMNS = `id text, line bigint, at timestamptz, distance numeric(6, 2), basket real, weight double precision,
  items smallint, zone varchar(10), rainy boolean, minutes numeric`;
const PATIENCE = { timeout: 60_000, interval: 50 };
const LATER = START + 24 * 60 * MINUTE;

async function warehouse(settings = {}) {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const insertion = (table: string, rows: object[]): [string, string[]] => [
    `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`,
    [JSON.stringify(rows)],
  ];
  async function insert(table: string, rows: object[]) {
    await postgres.run(`CREATE TABLE IF NOT EXISTS ${table} (${COLUMNS})`);
    await postgres.run(...insertion(table, rows));
  }
  const env = {
    ...testEnvironment({ sources: { shop: { postgres: postgres.url, ...settings } } }),
    TZ: "America/Lima",
  };
  const sleepers = async () =>
    (await postgres.run("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length;
  return { postgres, insert, insertion, env, sleepers };
}

async function feedModel(api, table = "log", model: object = FED) {
  const since = new Date(LATER).toISOString();
  await api.post("/api/models", model);
  await api.put("/api/models/delivery/reference/source", { source: "shop", table: "log", until: since });
  await api.put("/api/models/delivery/feeds/rows", { source: "shop", table, since });
  return async () => (await api.post("/api/models/delivery/checks")).check;
}

test("a table gives the very report that a file of the same rows gives", async () => {
  const { insert, env } = await warehouse();
  const reference = logged(3000);
  await insert(`"Last ""year"""`, reference);
  const windows = {
    stable: logged(2000, { seed: 2 }),
    drifted: logged(2000, { seed: 3, shift: 1 }),
    broken: logged(2000, { seed: 4 }).map((row) => ({ ...row, zone: null })),
  };
  for (const [status, rows] of Object.entries(windows)) {
    await insert(status, rows);
    const report = await checkJson(`shop:public."Last ""year"""`, `shop:${status}`, env);
    expect(report).toEqual(await checkJson(csvFile(reference), csvFile(rows)));
    expect(report.status).toBe(status);
  }
  const backtest = (table: string) =>
    driftpen(["backtest", table, "--label", "minutes", "--windows", "4", "--json"], env);
  const [ofTable, ofFile] = [await backtest("shop:stable"), await backtest(csvFile(windows.stable))];
  expect(JSON.parse(ofTable.stdout)).toEqual(JSON.parse(ofFile.stdout));
});

test("a row that commits late is counted, and once, with ids or without", async () => {
  for (const columns of [FED.columns, { time: "at", label: "minutes" }]) {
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

test("by default, rows that are loaded weeks behind the live ones are read, and unchanged days are not", async () => {
  for (const columns of [FED.columns, { time: "at", label: "minutes" }]) {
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

test("a table of fixed length, a day that is loaded afresh, and rows whose time moves give each row once", async () => {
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
  await postgres.run("UPDATE log SET at = at + interval '5 days'");
  expect([...sizes, (await check()).rows.current]).toEqual([200, 100, 0, 100, 0]);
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
  expect((await api.get("/api/models/delivery/feeds")).feeds[1].watermark).toBe("2026-02-01T00:00:00.000Z");
});

test("killing the database in mid-query gives one incident, and the next check loses no row", async () => {
  const { postgres, insert, env, sleepers } = await warehouse();
  const server = await serverProcess({ ...env, DRIFTPEN_LOG_LEVEL: "debug" });
  const { api } = server;
  await insert("log", logged(1000));
  await postgres.run("CREATE VIEW slow AS SELECT * FROM log WHERE line <> 19000 OR pg_sleep(line) IS NOT NULL");
  const check = await feedModel(api, "slow");
  await insert("log", logged(500, { seed: 2, firstId: 1000, start: LATER }));
  expect((await check()).status).toBe("stable");

  await insert("log", logged(20_000, { seed: 3, firstId: 1500, start: LATER + 10 * MINUTE }));
  const cut = api.request("POST", "/api/models/delivery/checks");
  await vi.waitUntil(sleepers, PATIENCE);
  await postgres.kill();
  expect((await cut).status).toBe(503);
  expect((await api.request("POST", "/api/models/delivery/checks")).status).toBe(503);
  expect(await openIncidents(api)).toMatchObject([{ kind: "source", model_name: "delivery", occurrences: 2 }]);
  expect(JSON.stringify(await api.get("/api/models"))).not.toContain('"condition":"stable"');
  expect(await api.post("/api/sources/shop/test")).toMatchObject({ ok: false });

  await postgres.start();
  await postgres.run("CREATE OR REPLACE VIEW slow AS SELECT * FROM log");
  expect((await check()).rows.current).toBe(20_000);
  expect(await openIncidents(api)).toEqual([]);

  const files = readdirSync(env.DRIFTPEN_DATA_DIR, { withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = server.output() + files.map(({ name }) => readFileSync(join(env.DRIFTPEN_DATA_DIR, name), "latin1"));
  for (const secret of [PASSWORD, encodeURIComponent(PASSWORD), "postgres://"])
    expect(kept.includes(secret)).toBe(false);
});

test("a schedule reads the source before it checks", async () => {
  const { insert, env } = await warehouse();
  const { api, advance } = await testServer(env);
  await insert("log", [...logged(1000), ...logged(7200, { seed: 2, firstId: 1000, start: LATER })]);
  await feedModel(api);
  await api.put("/api/models/delivery/schedule", { cron: "* * * * *", window: { by: "time", period: "hour" } });
  advance(2 * MINUTE);
  const sizes = async () => (await api.get("/api/models/delivery/checks")).checks.map(({ rows }) => rows);
  await expect.poll(sizes, PATIENCE).toEqual([3600, 3600]);
});

test("a query ends in the database too, when its time is up or the command is interrupted", async () => {
  const { postgres, env, sleepers } = await warehouse();
  await postgres.run("CREATE VIEW slow AS SELECT pg_sleep(600)::text AS nothing");
  const command = execa(process.execPath, [CLI, "check", "shop:slow", "shop:slow"], { env, reject: false });
  await vi.waitUntil(sleepers, PATIENCE);
  command.kill("SIGINT");
  expect((await command).exitCode).toBe(130);
  await expect.poll(sleepers, PATIENCE).toBe(0);

  const hasty = testEnvironment({ sources: { shop: { postgres: postgres.url, timeout_seconds: 2 } } });
  const { status, stderr } = await driftpen(["check", "shop:slow", "shop:slow"], hasty);
  expect([status, stderr]).toEqual([2, expect.stringContaining("took more than 2 s")]);
  expect(await sleepers()).toBe(0);
});

test("a source is tested, listed and previewed, and nothing can write to it", async () => {
  const { postgres, env } = await warehouse();
  const { api } = await testServer(env);
  await postgres.run(`CREATE TABLE "a.b" AS SELECT true AS "it's ""so""", NULL::int AS blank, 1.10 AS price,
      timestamptz '2026-03-01 09:00+09' AS at;
    CREATE SEQUENCE counter; CREATE VIEW writes AS SELECT nextval('counter')`);
  const preview = (table: string) => api.request("GET", `/api/sources/shop/preview?table=${encodeURIComponent(table)}`);

  expect((await api.post("/api/sources/shop/test")).message).toMatch(/^PostgreSQL \d+/);
  const { tables } = await api.get("/api/sources/shop/tables");
  expect(tables).toEqual(['public."a.b"', "public.writes"]);
  expect((await preview(tables[0])).body.first_rows).toEqual([["true", null, "1.10", "2026-03-01 00:00:00+00"]]);
  expect((await preview("writes")).body.error.message).toContain("read-only transaction");
  expect((await preview("writes; DROP VIEW writes")).status).toBe(404);
  expect((await preview('writes"; DROP VIEW writes; --')).status).toBe(400);

  const wrong = testEnvironment({ sources: { shop: { postgres: postgres.url.replace("s3cret", "wr0ng") } } });
  expect((await driftpen(["check", "shop:a", "shop:b"], wrong)).stderr).toMatch(
    /"shop": it refused the user or the password\.\n$/,
  );
});
