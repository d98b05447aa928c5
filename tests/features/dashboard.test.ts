import { csvParse, csvParseRows } from "d3-dsv";
import { gt, sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { storeLongHistory } from "@/bench/long-history";
import { spreadsheetLines } from "@/lib/core/csv";
import { getCheckReport } from "@/lib/features/judging/queries/checks";
import { readColumnHistory } from "@/lib/features/judging/queries/column-history";
import { readTimeline } from "@/lib/features/judging/queries/timeline";
import { getModel } from "@/lib/features/models/queries/models";
import { listConditions, readFleet, TREND_LENGTH } from "@/lib/features/watching/queries/conditions";
import { summariseModels } from "@/lib/features/watching/queries/summaries";
import { storeConditions } from "@/lib/features/watching/store-conditions";
import { DAY, MINUTE } from "@/lib/platform/clock";
import { conditions } from "@/lib/platform/db/schema/conditions";
import { testContext } from "../support/context";
import { checkRows, deliveryModel, orders } from "../support/rows";
import { testServer } from "../support/server";

const summariseFleet = async (ctx) => summariseModels(ctx, (await readFleet(ctx)).ranked);

test("home reads any number of models with the same few queries, and each keeps its own newest checks", async () => {
  const { ctx, advance } = await testContext();
  const queriesOfHome = async () => {
    const execute = vi.spyOn(ctx.db.$client, "execute");
    await summariseFleet(ctx);
    const queries = execute.mock.calls.length;
    execute.mockRestore();
    return queries;
  };
  await storeLongHistory(ctx, "long", 30);
  const forOne = await queriesOfHome();
  advance(3 * DAY);
  for (const length of [0, 1, 2, 3]) await storeLongHistory(ctx, `short-${length}`, length);

  expect([forOne, await queriesOfHome()]).toEqual([4, 4]);
  const fleet = await summariseFleet(ctx);
  expect(fleet[0]).toMatchObject({ model: { name: "long" }, condition: "stale" });
  expect(fleet[0].checks.at(-1).id).toBe(30);
  expect(fleet.map(({ checks }) => checks.length).sort()).toEqual([0, 1, 2, TREND_LENGTH, 3]);
});

test("a stored condition never outlasts the moment at which its model goes stale, with or without a worker", async () => {
  const { ctx, advance } = await testContext();
  await storeLongHistory(ctx, "checked", 1);
  await storeLongHistory(ctx, "new", 0);
  const held = () => ctx.db.$count(conditions, gt(conditions.holds_until, ctx.clock().toISOString()));
  const before = await readFleet(ctx);
  await storeConditions(ctx);
  expect([await held(), await readFleet(ctx)]).toEqual([2, before]);

  const [{ checks }] = await summariseModels(ctx, [await getModel(ctx, "checked")]);
  advance(Date.parse(checks[0].created_at) + 2 * DAY - MINUTE - ctx.clock().getTime());
  await storeConditions(ctx);
  expect([await held(), await readFleet(ctx)]).toEqual([1, before]);
  advance(2 * MINUTE);
  expect(await readFleet(ctx, 1)).toEqual({
    size: 2,
    counts: { stale: 1, unchecked: 1 },
    ranked: [{ id: 1, name: "checked", condition: "stale" }],
  });
});

test("every table that a condition is read from voids it on any write", async () => {
  const { ctx } = await testContext();
  const execute = vi.spyOn(ctx.db.$client, "execute");
  await listConditions(ctx, sql`true`, ctx.clock());
  const [[statement]] = execute.mock.calls;
  const plan = await ctx.db.$client.execute({ ...statement, sql: `explain ${statement.sql}` });
  const pages = plan.rows.filter(({ opcode }) => opcode === "OpenRead").map(({ p2 }) => p2);
  const schema = await ctx.db.all(sql`select tbl_name, rootpage, sql from sqlite_schema`);
  const tables = new Set(schema.filter(({ rootpage }) => pages.includes(rootpage)).map(({ tbl_name }) => tbl_name));
  const triggers = schema.map((each) => each.sql?.match(/AFTER (\w+ ON \w+) BEGIN\s+\w+ (INTO )?conditions/)?.[1]);
  const unwatched = [...tables]
    .flatMap((table) => ["INSERT", "UPDATE", "DELETE"].map((change) => `${change} ON ${table}`))
    .filter((write) => !triggers.includes(write));

  expect(tables).toContain("batches");
  // A deleted model takes its row with it.
  expect(unwatched).toEqual(["DELETE ON models"]);
});

test("a harmed model stays harmed after its retrain is rejected, though later checks page nobody", async () => {
  const { ctx, api } = await testServer();
  const name = await deliveryModel(api);
  const { thread_id } = (await checkRows(api)).investigation;
  await api.post("/api/resume", { thread_id, decision: "reject" });
  const { investigation } = await checkRows(api, name, orders(300, { seed: 3, firstId: 2000, delay: 2 }));

  expect(investigation.verdict).toBe("IGNORE");
  expect(await summariseFleet(ctx)).toMatchObject([{ condition: "harmed" }]);
});

test("a search finds a model whatever the case and the accents, and takes no character for a wildcard", async () => {
  const { api } = await testServer();
  for (const name of ["Évaluation", "Straße", "ΟΔΟΣ-2", "50% off"])
    await api.post("/api/models", { name, task: "regression" });
  const found = async (search) =>
    (await api.get(`/api/models?${new URLSearchParams({ search })}`)).models.map(({ name }) => name).join();
  expect(await Promise.all(["évaluation", "EVAL", "strasse", "οδος", "%", "_"].map(found))).toEqual([
    "Évaluation",
    "Évaluation",
    "Straße",
    "ΟΔΟΣ-2",
    "50% off",
    "",
  ]);
});

test("the heat map gives the reports' own figures, with the columns that drifted first", async () => {
  const { ctx } = await testContext();
  await storeLongHistory(ctx, "churn", 20);
  const { items } = await readTimeline(ctx, await getModel(ctx, "churn"), { limit: 50 });
  const { columns, total } = await readColumnHistory(ctx, items);

  expect([columns.length, total]).toEqual([16, 20]);
  const { name, cells } = columns[0];
  expect(Object.values(cells).map(({ status }) => status)).toContain("drifted");
  const column = (await getCheckReport(ctx, items[3])).report.columns.find((each) => each.name === name);
  expect(cells[items[3].id]).toEqual({ psi: expect.closeTo(column.psi, 10), status: column.status });
});

test("an export holds every check, past one page, and the same in both formats", async () => {
  const { ctx, api } = await testServer();
  await storeLongHistory(ctx, "churn", 520);
  const json = await api.get("/api/models/churn/export");
  const csv = csvParse(await api.get("/api/models/churn/export?format=csv"));

  expect(json.map(({ check_id }) => check_id)).toEqual(Array.from({ length: 520 }, (_, index) => 520 - index));
  expect(csv.map(({ value }) => Number(value))).toEqual(json.map(({ value }) => value));
  expect(await api.get("/api/models/churn/export?list=versions")).toEqual([]);
  expect(await api.get("/api/models/churn/export?list=versions&format=csv")).toMatch(/^model_name,version,.*\n$/);
});

test("no text becomes a formula in a spreadsheet, and none is lost", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@\t\r\n \",'a1") });
  await fc.assert(
    fc.property(text, (cell) => {
      const [[read, number]] = csvParseRows(spreadsheetLines([[cell, -1.5]]));
      expect(read).not.toMatch(/^\s*[=+\-@]/);
      expect([cell, `'${cell}`]).toContain(read);
      expect(number).toBe("-1.5");
    }),
    { seed: 1 },
  );
});
