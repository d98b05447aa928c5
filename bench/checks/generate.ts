import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quoteText } from "@/lib/platform/sql";
import { withConnection } from "@/lib/platform/tables/duckdb";

const FOLDER = process.env.BENCH_FOLDER ?? join(tmpdir(), "driftpen-bench");

/** In each four: a bell-shaped measurement, a skewed one, a count and a category. `u` is a uniform draw. */
function columnSql(index: number, u: string, shift: number): string {
  const cents = index % 8 === 1 ? 100 : 10_000;
  return [
    `floor(1e6 * (ln(${u} / (1 - ${u})) + ${shift})) / 1e6`,
    `floor(${20 * cents} * sqrt(${u} / (1 - ${u}))) / ${cents}`,
    `(${10 * (index + 1)} * ${u} * ${u})::BIGINT`,
    `'level_' || (${Math.min(50, 2 * index)} * ${u} * ${u})::INT`,
  ][index % 4];
}

function tableSql(rows: number, columns: number, side: number): string {
  const indexes = [...Array(columns).keys()];
  const draws = indexes.map((i) => `(hash(hash(range) // ${2 * i + side + 2})::DOUBLE + 1) / 1.8446744074e19 AS u${i}`);
  const selected = indexes.map((i) => `${columnSql(i, `u${i}`, i === 0 ? side : 0)} AS x${i}`);
  return `SELECT ${selected} FROM (SELECT ${draws} FROM range(${rows}))`;
}

/** A reference and a current table in which one column has moved. They are kept for the next run. */
export async function generatePair(rows: number, columns: number, format: string): Promise<string[]> {
  await mkdir(FOLDER, { recursive: true });
  const paths = ["reference", "current"].map((side) => join(FOLDER, `${side}-${rows}x${columns}.${format}`));
  for (const [side, path] of paths.entries()) {
    if (existsSync(path)) continue;
    await withConnection((connection) =>
      connection.run(`COPY (${tableSql(rows, columns, side)}) TO ${quoteText(`${path}.part`)} (FORMAT ${format})`),
    );
    await rename(`${path}.part`, path);
  }
  return paths;
}
