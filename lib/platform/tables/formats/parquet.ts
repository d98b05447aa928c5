import { type DuckDBConnection, DuckDBStructType, type DuckDBType } from "@duckdb/node-api";
import { quoteName } from "@/lib/platform/sql";
import { parquetScan, queryRows, quotePath, readPageByPage } from "@/lib/platform/tables/duckdb";
import { checkLimit } from "@/lib/platform/tables/limits";
import { mayBeDuration, type Settled, staysWhole } from "@/lib/platform/tables/options";
import { isSideColumn } from "@/lib/platform/tables/plan";
import { durationsIn } from "./arrow-durations";
import { sampledSource } from "./sampled";
import type { Source, SourceColumn } from "./source";

const NUMBER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/;
const FLOATS = /^(FLOAT|DOUBLE)\[\]$/;
const TIME = /^(DATE|TIMESTAMP[\w ]*)$/;
const DIGITS_THAT_A_FLOAT_KEEPS = 6;

type Leaf = { header: string; sql: string; type: string };

/** In a partitioned table, a folder such as `day=3` gives its rows a column. */
export async function openParquet(
  connection: DuckDBConnection,
  paths: string[],
  settled: Settled,
  isPartitioned = false,
): Promise<Source> {
  const files = parquetScan(paths, isPartitioned);
  const shape = await connection.run(`FROM ${files} LIMIT 0`);
  const [[rows]] = await queryRows<[bigint]>(connection, `SELECT count(*) FROM ${files}`);
  const ticks = shape.columnTypes().some((type) => String(type) === "BIGINT") ? await ticksOf(connection, paths) : null;

  const options = await settled();
  const [isWhole, mayScale] = [staysWhole(options), mayBeDuration(options)];
  const leavesOf = (header: string, sql: string, type: DuckDBType): Leaf[] =>
    type instanceof DuckDBStructType && !isWhole(header)
      ? type.entryNames.flatMap((key, i) =>
          leavesOf(`${header}.${key}`, `(${sql}).${quoteName(key)}`, type.entryTypes[i]),
        )
      : [{ header, sql, type: String(type) }];
  const leaves = shape.columnNames().flatMap((name, i) => leavesOf(name, quoteName(name), shape.columnType(i)));
  // A stored table may have a second column beside each of its own.
  const seconds = leaves.filter(({ header }) => isSideColumn(header)).length;
  checkLimit("columns", Math.max(seconds, leaves.length - seconds));
  checkLimit("rows", Number(rows));
  checkLimit("cells", Number(rows) * leaves.length);

  const columns = leaves.map(({ header, type }) => ({
    header,
    holds: holdsOf(type),
    isList: FLOATS.test(type),
    isDuration: type === "BIGINT" && ticks?.has(header) && mayScale(header),
  }));
  if (columns.some(({ isList }) => isList)) await readPageByPage(connection);
  const cells = leaves.map(({ header, sql, type }, i) => {
    if (columns[i].isDuration) return `${sql} / ${ticks?.get(header)}`;
    // pandas writes this type, of which DuckDB has no `epoch_us`.
    if (type === "TIMESTAMPTZ_NS") return `make_timestamp(epoch_ns(${sql}) // 1000)`;
    if (TIME.test(type)) return `make_timestamp(epoch_us(${sql}))`;
    return NUMBER.test(type) || columns[i].isList ? sql : `${sql}::VARCHAR`;
  });
  const scanOf = (list: string[]): string => `(SELECT ${list.map((cell, i) => `${cell} AS c${i}`)} FROM ${files})`;
  const sourceOf = (list: string[]): Source => sampledSource(connection, scanOf(list), columns, Number(rows));
  // Widened as it is, a 32-bit 0.1 would no longer tie with the 0.1 of another file.
  const floats = [...leaves.keys()].filter((i) => leaves[i].type === "FLOAT");
  const spelled = cells.map((cell, i) => (floats.includes(i) ? `${cell}::VARCHAR::DOUBLE` : cell));
  const samples = await sourceOf(spelled).samples(floats);
  const long = floats.filter((_, k) => !(samples[k] as Float64Array).every(isShort));
  return sourceOf(spelled.map((cell, i) => (long.includes(i) ? cells[i] : cell)));
}

/** The parts of one table share a schema, so the first speaks for all. */
async function ticksOf(connection: DuckDBConnection, [path]: string[]): Promise<Map<string, number> | null> {
  const sql = `SELECT decode(value) FROM parquet_kv_metadata(${quotePath(path)}) WHERE key = 'ARROW:schema'`;
  const [found] = await queryRows<[string]>(connection, sql);
  return found ? durationsIn(found[0]) : null;
}

function holdsOf(type: string): SourceColumn["holds"] {
  if (NUMBER.test(type)) return "number";
  return TIME.test(type) ? "time" : "text";
}

function isShort(value: number): boolean {
  return Number.isNaN(value) || Number(value.toPrecision(DIGITS_THAT_A_FLOAT_KEEPS)) === value;
}
