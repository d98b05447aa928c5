import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { quotePath, withConnection } from "@/lib/platform/tables/duckdb";
import { checkLimit, LIMITS } from "@/lib/platform/tables/limits";
import { withScratch } from "@/lib/platform/tables/scratch";
import type { Cell, CellKind } from "./database";
import { findColumn, type Selection, selectSql } from "./select";

const TYPES: Record<CellKind, string> = {
  integer: "BIGINT",
  number: "DOUBLE",
  boolean: "BOOLEAN",
  date: "TIMESTAMP",
  timestamp: "TIMESTAMP",
  text: "VARCHAR",
};

interface CopyOptions {
  /** A query for the selection's columns, if not of all its rows. */
  sql?: string;
  /** Keeps every digit, where a NUMERIC would be rounded to a double. */
  id?: string;
}

/** Streams rows into a Parquet file, a page at a time. From there on they are read as any file is. */
export function copyRows(selection: Selection, destination: string, options: CopyOptions = {}): Promise<void> {
  const { database, columns } = selection;
  checkLimit("columns", columns.length);
  async function* lines(): AsyncIterable<string> {
    let [rows, bytes] = [0, 0];
    for await (const page of database.pages(options.sql ?? selectSql(selection))) {
      // Each line starts with a 1, so that a row of one NULL is no empty line.
      const text = page.map((row) => `1,${row.map(field).join(",")}\n`).join("");
      [rows, bytes] = [rows + page.length, bytes + text.length];
      checkLimit("rows", rows);
      checkLimit("bytes", bytes);
      yield text;
    }
  }

  const id = options.id === undefined ? undefined : findColumn(columns, options.id);
  const typed = columns.map((column, index) => {
    const type = column === id && column.kind === "number" ? "VARCHAR" : TYPES[column.kind];
    const value = `TRY_CAST(c${index} AS ${type})`;
    return `${type === "TIMESTAMP" ? `CASE WHEN isfinite(${value}) THEN ${value} END` : value} AS ${quoteName(column.name)}`;
  });
  const fields = ["one", ...columns.map((_, index) => `c${index}`)].map((name) => `${name}: 'VARCHAR'`);
  return withScratch(async (scratch) => {
    const text = scratch();
    await pipeline(lines(), createWriteStream(text));
    const scan = `read_csv(${quotePath(text)}, auto_detect = false, header = false, delim = ',', quote = '"',
      escape = '"', new_line = '\\n', hive_partitioning = false, max_line_size = ${LIMITS.rowBytes.most}, columns = {${fields}})`;
    await withConnection((connection) =>
      connection.run(`COPY (SELECT ${typed} FROM ${scan}) TO ${quoteText(destination)} (FORMAT parquet)`),
    );
  });
}

function field(cell: Cell): string {
  return cell === null ? "" : `"${String(cell).replaceAll('"', '""')}"`;
}
