import type { DuckDBConnection } from "@duckdb/node-api";
import { DriftpenError, isDriftpenError, messageOf } from "@/lib/core/errors";
import { quoteText } from "@/lib/platform/sql";
import { leaveHalfTheCores, withConnection } from "./duckdb";
import { tidied, writeChunks } from "./formats/bytes";
import { csvRefusal, openCsv } from "./formats/csv";
import { type PlainFile, toPlainFile } from "./formats/detect";
import { jsonRefusal, openJson } from "./formats/json";
import { openParquet } from "./formats/parquet";
import type { Source } from "./formats/source";
import type { ReadOptions, Schema } from "./options";
import { type PlannedColumn, planColumns } from "./plan";
import { withScratch } from "./scratch";
import { selectSql } from "./select";

/** Each thread holds buffers for every column. */
const MOST_COLUMNS_FOR_ALL_CORES = 1000;

/** An open table, ready to be queried. */
export interface Table {
  connection: DuckDBConnection;
  options: ReadOptions;
  /** Every column's, as written. `columns` leaves out the ignored. */
  headers: string[];
  columns: PlannedColumn[];
  /** SQL for a FROM. */
  from: string;
  places: Source["places"];
  likelyRows: number;
}

/**
 * Opens a file of any accepted format. `work` may run again: a file is first read as its first rows suggest, and
 * more carefully only if a later row proves that wrong. A schema that is still to come is awaited as late as it can be.
 */
export function withTable<Result>(
  path: string,
  options: ReadOptions,
  work: (table: Table) => Promise<Result>,
  comingSchema?: Promise<Schema>,
): Promise<Result> {
  return withScratch(async (scratch) => {
    const file = await toPlainFile(path, options.encoding, scratch);
    return withConnection(async (connection) => {
      let [hopeful, tidy] = [true, false];
      for (;;) {
        try {
          const source = await openSource(connection, file);
          if (source.columns.length > MOST_COLUMNS_FOR_ALL_CORES) await leaveHalfTheCores(connection);
          const schema = (await comingSchema) ?? options.schema;
          return await work(await planTable(connection, source, { ...options, schema }, hopeful));
        } catch (error) {
          if (isDriftpenError(error)) throw error;
          const message = messageOf(error);
          const aboutCsv = file.format === "csv" && /CSV/.test(message);
          if (hopeful && message.startsWith("Conversion Error")) hopeful = false;
          else if (aboutCsv && !tidy && !/Invalid unicode|Maximum line size/i.test(message)) {
            [file.path, tidy] = [await writeChunks(tidied(file.path), scratch()), true];
          } else throw refusal(file, message) ?? error;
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
  return withConnection(async (connection) =>
    work(await planTable(connection, await openParquet(connection, paths), options, false)),
  );
}

export function schemaOf({ columns }: Table): Schema {
  return columns.map(({ name, type }) => ({ name, type }));
}

function openSource(connection: DuckDBConnection, { path, format }: PlainFile): Promise<Source> {
  if (format === "csv") return openCsv(path);
  return format === "parquet" ? openParquet(connection, [path]) : openJson(connection, path, format === "json_array");
}

async function planTable(
  connection: DuckDBConnection,
  source: Source,
  options: ReadOptions,
  hopeful: boolean,
): Promise<Table> {
  const planned = await planColumns(connection, source, options);
  const quick = planned.filter(
    ({ type, holds, plainBut, mark }) => hopeful && type === "numeric" && holds === "text" && plainBut && mark === ".",
  );
  return {
    connection,
    options,
    headers: source.columns.map(({ header }) => header),
    columns: planned.map((column) => (quick.includes(column) ? { ...column, holds: "number" } : column)),
    from: quickScan(source, quick),
    places: source.places,
    likelyRows: source.likelyRows,
  };
}

/** A strict cast is many times faster to plan and to run than one that knows every spelling, and fails on any surprise. */
function quickScan(source: Source, quick: PlannedColumn[]): string {
  const direct = quick.filter(({ plainBut }) => source.delimiter !== undefined && plainBut?.length === 0);
  const scan = source.scan(direct.map(({ index }) => index));
  if (direct.length === quick.length) return scan;
  const names = source.columns.map((_, i) => `c${i}`);
  const cells = [...names];
  for (const { index, plainBut } of quick.filter((column) => !direct.includes(column))) {
    const cell = `c${index}::VARCHAR`;
    const isFilled = ["", ...(plainBut ?? [])].map((blank) => `${cell} <> ${quoteText(blank)}`).join(" AND ");
    cells[index] = `(CASE WHEN ${isFilled} THEN ${cell} END)::DOUBLE`;
  }
  return `(${selectSql(cells, scan, names)})`;
}

function refusal({ format }: PlainFile, message: string): DriftpenError | null {
  if (/No space left/.test(message)) return new DriftpenError("storage_full", "The disk is full.");
  if (/Permission denied|EACCES/.test(message)) return new DriftpenError("forbidden", "The file may not be read.");
  if (format === "csv") return csvRefusal(message);
  if (format !== "parquet") return jsonRefusal(message);
  if (/^(Binder|Parser|Catalog|Out of Memory) Error/.test(message)) return null;
  return new DriftpenError("invalid_input", "The Parquet file is damaged or cut short.");
}
