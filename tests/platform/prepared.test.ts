import { readFileSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { range } from "d3-array";
import { expect, test } from "vitest";
import { quoteText } from "@/lib/platform/sql";
import { checkFiles } from "@/lib/platform/tables/check-files";
import { queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import { checkWindow, prepareReference } from "@/lib/platform/tables/prepared";
import { storeTable } from "@/lib/platform/tables/store";
import { normals } from "@/tests/support/frames";
import { saved, stored } from "@/tests/support/tables";

test("a stored window gets the verdict that its file does, text among its numbers included", async () => {
  const table = (seed, cell) =>
    `id,w,plan\n${normals(300, seed)
      .map((z, i) => `u${seed}-${i},${cell(z, i)},${z > 0 ? "a" : "b"}\n`)
      .join("")}`;
  const [before, now] = [table(1, String), table(2, (z, i) => (i % 3 === 2 ? "12.5 kg" : z))];
  const direct = await checkFiles({ reference: saved(before), current: saved(now) });
  expect(direct.findings).toMatchObject([
    { kind: "type_change", message: expect.stringContaining('"12.5 kg" at line 4') },
  ]);

  const prepared = saved("");
  await prepareReference({ paths: [await stored(before)], destination: prepared, settings: {} });
  const paths = [await stored(now, { types: { w: "numeric" } })];
  const report = await checkWindow({ prepared, paths, settings: {} });
  expect(JSON.stringify(report)).toBe(JSON.stringify(direct).replace("line 4", "row 3"));
  await expect(checkWindow({ prepared: paths[0], paths, settings: {} })).rejects.toThrow(/Upload it again/);
});

test("a reference that was stored with one share of repeats is still checked against", async () => {
  const twice = (seed) => stored(`x\n${[...normals(200, seed), ...normals(200, seed)].join("\n")}\n`);
  const prepared = saved("");
  await prepareReference({ paths: [await twice(1)], destination: prepared, settings: {} });
  const bytes = readFileSync(prepared);
  const start = bytes.length - 4 - bytes.readUInt32LE(bytes.length - 4);
  const { repeated_shares, ...index } = deserialize(bytes.subarray(start, -4));
  const paths = [await twice(2)];
  const statusWith = async (repeated_share) => {
    const [old, length] = [serialize({ ...index, repeated_share }), Buffer.alloc(4)];
    length.writeUInt32LE(old.length);
    writeFileSync(prepared, Buffer.concat([bytes.subarray(0, start), old, length]));
    return (await checkWindow({ prepared, paths, settings: {} })).status;
  };
  expect([await statusWith(repeated_shares[0]), await statusWith(0)]).toEqual(["stable", "broken"]);
});

/** Large enough for a second thread, and for Parquet's numbers to be read in passes. */
async function largeTable(side, format) {
  const path = saved("");
  const columns = range(7).map((i) => `nullif(hash(range // ${side + 1}, ${i}) % ${10 ** (i + 1)}, 3) AS x${i}`);
  const plan = "CASE WHEN range = 400000 THEN ' plan 1' WHEN range = 400001 THEN 'null' ELSE 'plan ' || x0 END AS plan";
  const sql = `SELECT ${side ? columns.toReversed() : columns}, ${plan} FROM range(520000)`;
  await withConnection((connection) => connection.run(`COPY (${sql}) TO ${quoteText(path)} (FORMAT ${format})`));
  return path;
}

test("large tables give one report from CSV, from Parquet, and once they are stored", async () => {
  const [reference, current] = [await largeTable(0, "parquet"), await largeTable(1, "parquet")];
  const report = await checkFiles({ reference, current });
  expect(report.findings.map(({ kind }) => kind)).toEqual(["duplicate_rows"]);
  expect(await checkFiles({ reference, current: await largeTable(1, "csv") })).toEqual(report);

  const [prepared, destination] = [saved(""), saved("")];
  await prepareReference({ paths: [reference], destination: prepared, settings: {} });
  await storeTable({ path: current, destination });
  const plans = `SELECT count(DISTINCT plan)::INT FROM read_parquet(${quoteText(destination)})`;
  expect(await withConnection((connection) => queryRows(connection, plans))).toEqual([[9]]);
  const columns = report.columns.map((column) => ({
    ...column,
    wasserstein: column.wasserstein && expect.closeTo(column.wasserstein, 6),
  }));
  expect(await checkWindow({ prepared, paths: [destination], settings: {} })).toEqual({ ...report, columns });
});

test("damage that is met only while columns are compared is put down to its file", async () => {
  const [reference, current] = [await largeTable(0, "parquet"), await largeTable(1, "parquet")];
  const sql = `SELECT max(data_page_offset)::INT FROM parquet_metadata(${quoteText(current)}) WHERE path_in_schema = 'x6'`;
  const [[page]] = await withConnection((connection) => queryRows(connection, sql));
  writeFileSync(current, readFileSync(current).fill(255, page, page + 99));
  await expect(checkFiles({ reference, current })).rejects.toThrow(`${current}: The Parquet file is damaged`);
});
