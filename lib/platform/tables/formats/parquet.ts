import type { DuckDBConnection } from "@duckdb/node-api";
import { quoteName } from "@/lib/platform/sql";
import { parquetScan, queryRows } from "@/lib/platform/tables/duckdb";
import { checkLimit } from "@/lib/platform/tables/limits";
import { UNREAD_PREFIX } from "@/lib/platform/tables/plan";
import { sampledSource } from "./sampled";
import type { Source, SourceColumn } from "./source";

const NUMBER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/;
const TIME = /^(DATE|TIMESTAMP[\w ]*)$/;
const DIGITS_THAT_A_FLOAT_KEEPS = 6;

export async function openParquet(connection: DuckDBConnection, paths: string[]): Promise<Source> {
  const files = parquetScan(paths);
  const described = await queryRows<[name: string, type: string]>(connection, `DESCRIBE FROM ${files}`);
  // A stored table may have a second column beside each of its own.
  const seconds = described.filter(([name]) => name.startsWith(UNREAD_PREFIX)).length;
  checkLimit("columns", Math.max(seconds, described.length - seconds));
  const [[rows]] = await queryRows<[bigint]>(connection, `SELECT count(*) FROM ${files}`);
  checkLimit("rows", Number(rows));
  checkLimit("cells", Number(rows) * described.length);

  const columns = described.map(([header, type]) => ({ header, holds: holdsOf(type) }));
  const cells = described.map(([name, type]) => {
    if (TIME.test(type)) return `make_timestamp(epoch_us(${quoteName(name)}))`;
    return NUMBER.test(type) ? quoteName(name) : `${quoteName(name)}::VARCHAR`;
  });
  const scanOf = (list: string[]): string => `(SELECT ${list.map((cell, i) => `${cell} AS c${i}`)} FROM ${files})`;
  const sourceOf = (list: string[]): Source => sampledSource(connection, scanOf(list), columns, Number(rows));
  // Widened as it is, a 32-bit 0.1 would no longer tie with the 0.1 of another file.
  const floats = [...described.keys()].filter((i) => described[i][1] === "FLOAT");
  const spelled = cells.map((cell, i) => (floats.includes(i) ? `${cell}::VARCHAR::DOUBLE` : cell));
  const samples = await sourceOf(spelled).samples(floats);
  const long = floats.filter((_, k) => !(samples[k] as Float64Array).every(isShort));
  return sourceOf(spelled.map((cell, i) => (long.includes(i) ? cells[i] : cell)));
}

function holdsOf(type: string): SourceColumn["holds"] {
  if (NUMBER.test(type)) return "number";
  return TIME.test(type) ? "time" : "text";
}

function isShort(value: number): boolean {
  return Number.isNaN(value) || Number(value.toPrecision(DIGITS_THAT_A_FLOAT_KEEPS)) === value;
}
