import type { DuckDBConnection } from "@duckdb/node-api";
import { DriftpenError, isDriftpenError, messageOf } from "@/lib/core/errors";
import { notEnoughMemory, tellsOfNoMemory } from "@/lib/platform/memory";
import { quoteText } from "@/lib/platform/sql";
import { leaveHalfTheCores, withConnection } from "./duckdb";
import { tidied, writeChunks } from "./formats/bytes";
import { csvRefusal, openCsv } from "./formats/csv";
import { type PlainFile, toPlainFile } from "./formats/detect";
import { jsonRefusal, openJson } from "./formats/json";
import { openParquet } from "./formats/parquet";
import { refuseTooManyRows } from "./formats/row-limit";
import type { Source } from "./formats/source";
import type { Reading, ReadOptions, Schema, Settled } from "./options";
import { type PlannedColumn, planColumns } from "./plan";
import { settleReading } from "./reading";
import { withScratch } from "./scratch";
import { type Expression, selectSql } from "./select";

/** Each thread holds buffers for every column. */
export const MOST_COLUMNS_FOR_ALL_CORES = 1000;

/** An open table, ready to be queried. */
export interface Table {
  connection: DuckDBConnection;
  options: ReadOptions;
  /** Every column's, as written. `columns` leaves out the ignored. */
  headers: string[];
  columns: PlannedColumn[];
  reading: Reading;
  /** SQL for a FROM. */
  from: string;
  places: Source["places"];
  likelyRows: number;
  /** DuckDB's complaint about the file, in the user's terms. */
  refusalFor(error: unknown): unknown;
}

/**
 * Opens a file of any accepted format, or a folder of parts. `work` may run again: a file is first read as its first
 * rows suggest, and more carefully only if a later row proves that wrong. `coming` is of a reference that is still opening.
 */
export function withTable<Result>(
  path: string,
  options: ReadOptions,
  work: (table: Table) => Promise<Result>,
  coming?: Promise<Pick<ReadOptions, "schema" | "reading">>,
): Promise<Result> {
  const settled: Settled = async () => ({ ...options, ...(await coming) });
  return withScratch(async (scratch) => {
    const file = await toPlainFile(path, options.encoding ?? options.reading?.encoding ?? undefined, settled, scratch);
    if (file.format !== "parquet") await refuseTooManyRows(file.path, file.format === "json");
    return withConnection(async (connection) => {
      let hopeful = true;
      let isParallel = true;
      /** Of CSV that is then tidied, and after that read with Spark's escape for a quote. */
      const complaints: string[] = [];
      for (;;) {
        try {
          const source = await openSource(connection, file, settled, {
            hasBackslashes: complaints.length > 1,
            isParallel,
          });
          if (source.columns.length > MOST_COLUMNS_FOR_ALL_CORES) await leaveHalfTheCores(connection);
          const table = await planTable(connection, file, source, await settled(), hopeful);
          const result = await work(table);
          for (const note of table.reading.notes) options.onNote?.(`${path}: ${note}`);
          return result;
        } catch (error) {
          if (isDriftpenError(error)) throw error;
          const message = messageOf(error);
          const mayMend =
            file.format === "csv" && /CSV/.test(message) && !/Invalid unicode|Maximum line size/i.test(message);
          if (hopeful && message.startsWith("Conversion Error")) hopeful = false;
          // A thread that starts inside a long cell of many lines cannot tell where rows begin.
          else if (mayMend && isParallel) isParallel = false;
          else if (!mayMend || complaints.push(message) > 2) throw refusal(file, complaints[1] ?? message) ?? error;
          else {
            isParallel = true;
            if (complaints.length === 1) file.path = await writeChunks(tidied(file.path), scratch());
          }
        }
      }
    });
  });
}

/** Opens the Parquet files that `storeTable` wrote, as one table. */
export function withStoredTable<Result>(
  paths: string[],
  options: ReadOptions,
  work: (table: Table) => Promise<Result>,
): Promise<Result> {
  return withConnection(async (connection) => {
    const source = await openParquet(connection, paths, async () => options);
    return work(await planTable(connection, { format: "parquet" }, source, options, false));
  });
}

export function schemaOf({ columns }: Table): Schema {
  return columns.map(({ name, type }) => ({ name, type }));
}

async function openSource(
  connection: DuckDBConnection,
  file: PlainFile,
  settled: Settled,
  { hasBackslashes, isParallel }: Record<"hasBackslashes" | "isParallel", boolean>,
): Promise<Source> {
  const { path, parts, format } = file;
  if (format === "parquet") return openParquet(connection, parts ?? [path], settled, parts !== undefined);
  if (format === "json") return openJson(connection, file, settled);
  return openCsv(path, await settled(), hasBackslashes ? "\\" : undefined, isParallel);
}

async function planTable(
  connection: DuckDBConnection,
  file: Omit<PlainFile, "path">,
  source: Source,
  options: ReadOptions,
  hopeful: boolean,
): Promise<Table> {
  const { columns, reading } = settleReading(file, source, await planColumns(connection, source, options), options);
  const quick = columns.filter(
    ({ type, holds, plainBut, mark }) => hopeful && type === "numeric" && holds === "text" && plainBut && mark === ".",
  );
  return {
    connection,
    options,
    headers: source.columns.map(({ header }) => header),
    columns: columns.map((column) => (quick.includes(column) ? { ...column, holds: "number" } : column)),
    reading,
    from: quickScan(source, quick),
    places: source.places,
    likelyRows: source.likelyRows,
    refusalFor: (error) => refusal(file, messageOf(error)) ?? error,
  };
}

/** A strict cast is many times faster to plan and to run than one that knows every spelling, and fails on any surprise. */
function quickScan(source: Source, quick: PlannedColumn[]): string {
  const direct = quick.filter(({ plainBut }) => source.separator !== undefined && plainBut?.length === 0);
  const scan = source.scan(direct.map(({ index }) => index));
  if (direct.length === quick.length) return scan;
  const names = source.columns.map((_, i) => `c${i}`);
  const cells: Expression[] = [...names];
  for (const { index, plainBut } of quick.filter((column) => !direct.includes(column))) {
    const blanks = ["", ...(plainBut ?? [])].map(quoteText);
    const rule = (cell: string): string =>
      `(CASE WHEN ${blanks.map((blank) => `${cell} <> ${blank}`).join(" AND ")} THEN ${cell} END)::DOUBLE`;
    cells[index] = { index, rule };
  }
  return `(${selectSql(cells, scan, names)})`;
}

function refusal({ format }: Pick<PlainFile, "format">, message: string): DriftpenError | null {
  if (/No space left/.test(message)) return new DriftpenError("storage_full", "The disk is full.");
  if (/Permission denied|EACCES/.test(message)) return new DriftpenError("forbidden", "The file may not be read.");
  // A complaint about CSV quotes the line, which may say anything.
  if (!/CSV/.test(message) && tellsOfNoMemory(message)) return notEnoughMemory(message);
  if (format !== "parquet") return format === "json" ? jsonRefusal(message) : csvRefusal(message);
  if (/^(Binder|Parser|Catalog) Error/.test(message)) return null;
  return new DriftpenError("invalid_input", "The Parquet file is damaged or cut short.");
}
