// A traffic model's rows: measured and masked as they are stored, and sampled to be compared.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { DuckDBConnection } from "@duckdb/node-api";
import { DriftpenError } from "@/lib/core/errors";
import {
  CALL_TYPES,
  type Call,
  callSchema,
  prepareCall,
  TELLING_COLUMNS,
  type TextPolicy,
} from "@/lib/core/traffic/calls";
import { type Compared, compareTraffic } from "@/lib/core/traffic/compare";
import type { Watched } from "@/lib/core/traffic/parts";
import { shortened } from "@/lib/core/words";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { parquetScan, queryRows, quotePath, withConnection, writeParquet } from "@/lib/platform/tables/duckdb";
import { RECEIPT_COLUMN, UNREAD_PREFIX } from "@/lib/platform/tables/plan";
import { withScratch } from "@/lib/platform/tables/scratch";
import { type StoredTable, storeTable } from "@/lib/platform/tables/store";
import { asId, asNumber, asText, FILE, RECEIPT, ROW, storedRows } from "./select";

const NAMES = Object.keys(CALL_TYPES) as (keyof Call)[];
const NUMERIC: string[] = NAMES.filter((name) => CALL_TYPES[name] === "numeric");
const SQL_TYPES = { identifier: "VARCHAR", numeric: "DOUBLE", time: "TIMESTAMP" };
/** Of a side. A larger one is sampled. */
const MOST_CALLS = 20_000;
/** Of each end of a prompt, and of the start of an answer. */
const READ_LENGTH = 1000;

/** As `storeTable`. Only a call's columns and its segments are kept, since nobody could say what others hold. */
export function storeCalls(
  input: Parameters<typeof storeTable>[0] & { policy?: TextPolicy; segments?: string[] },
): Promise<StoredTable> {
  const kept = callSchema(input.segments);
  const names = kept.map(({ name }) => name);
  return withScratch(async (scratch) => {
    const [sent, prepared] = [scratch(), scratch()];
    const { schema, reading, rows } = await storeTable({
      ...input,
      destination: sent,
      options: { ...input.options, time: undefined },
    });
    const others = schema.flatMap(({ name }) => (names.includes(name) ? [] : name));
    if (!schema.some(({ name }) => TELLING_COLUMNS.includes(name))) {
      const found = shortened(schema.map(({ name }) => name).join(", "), 400);
      const message = `A table of calls needs \`prompt\`, \`answer\` or \`latency_ms\`. Its columns are: ${found}.`;
      throw new DriftpenError("invalid_input", message);
    }
    const notes = others.length > 0 ? [`These columns were not kept: ${shortened(others.join(", "), 400)}.`] : [];

    return withConnection(async (connection) => {
      const stored = (await connection.runAndReadAll(`FROM ${parquetScan([sent])} LIMIT 0`)).columnNames();
      const from = storedRows([sent], [...names, ...NAMES.map((name) => UNREAD_PREFIX + name)]);
      await requireRead(connection, from);
      const receipt = stored.includes(RECEIPT_COLUMN) ? [`${RECEIPT}::DOUBLE AS ${RECEIPT}`] : [];
      const sql = `SELECT ${[...names.map((name) => cellSql(name, sentSql(name))), ...receipt]} FROM ${from}`;
      await pipeline(async function* () {
        for await (const calls of streamCalls(connection, sql))
          yield calls.map((call) => `${JSON.stringify(prepareCall(call, input.policy))}\n`).join("");
      }, createWriteStream(prepared));

      const types = kept.map(({ name, type }) => `${quoteText(name)}: '${SQL_TYPES[type]}'`);
      const columns = [...types, ...receipt.map(() => `${quoteText(RECEIPT_COLUMN)}: 'BIGINT'`)];
      const scan = `FROM read_json(${quotePath(prepared)}, format = 'newline_delimited', columns = {${columns}})`;
      await writeParquet(connection, scan, input.destination, names.length);
      const span = `SELECT min(time), max(time) FROM ${parquetScan([input.destination])}`;
      const [times] = await queryRows<(Date | null)[]>(connection, span);
      const [first_time, last_time] = times.map((time) => time?.toISOString() ?? null);
      const remarked = { ...reading, notes: [...reading.notes, ...notes] };
      return { rows, schema: kept, reading: remarked, first_time, last_time };
    });
  });
}

/** For a number, a truth value is 1 or 0, and a list of tool calls is its length. */
function sentSql(name: string): string {
  if (!NUMERIC.includes(name)) return quoteName(name);
  const unread = asText(UNREAD_PREFIX + name);
  const listed = `CASE WHEN starts_with(${unread}, '[') THEN TRY(json_array_length(${unread})) END`;
  return `coalesce(${asNumber(name)}, ${name === "tool_calls" ? listed : `TRY_CAST(${unread} AS BOOLEAN)::INTEGER`})`;
}

/** The cell is not quoted, since a misplaced one may be a user's words. */
async function requireRead(connection: DuckDBConnection, from: string): Promise<void> {
  const tests = NAMES.map(
    (each) => `bool_or(${quoteName(UNREAD_PREFIX + each)} IS NOT NULL AND ${sentSql(each)} IS NULL)`,
  );
  const [areUnread] = await queryRows<(boolean | null)[]>(connection, `SELECT ${tests} FROM ${from}`);
  const name = NAMES.find((_, at) => areUnread[at]);
  if (!name) return;
  const wanted = name === "time" ? "a time, such as 2026-03-01T23:30:00Z" : "a number";
  throw new DriftpenError("invalid_input", `Each cell of \`${name}\` must be blank or ${wanted}.`);
}

function cellSql(name: string, value = quoteName(name)): string {
  const cell = NUMERIC.includes(name)
    ? `CASE WHEN isfinite(TRY_CAST(${value} AS DOUBLE)) THEN TRY_CAST(${value} AS DOUBLE) END`
    : `CAST(${value} AS VARCHAR)`;
  return `${cell} AS ${quoteName(name)}`;
}

async function* streamCalls(connection: DuckDBConnection, sql: string): AsyncGenerator<Call[]> {
  for await (const rows of (await connection.stream(sql)).yieldRowObjectJs()) {
    yield rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== null)));
  }
}

export interface CallFiles {
  paths: string[];
  rows: number;
  /** Oldest first, so that a correction wins. */
  label_paths: string[];
}

function sampleSql({ paths, rows }: Omit<CallFiles, "label_paths">, names: string[]): string {
  const stride = Math.max(1, Math.ceil(rows / MOST_CALLS));
  return `FROM ${storedRows(paths, names)} WHERE hash(${FILE}, ${ROW}) % ${stride} = 0`;
}

/** A reference is a sample of calls. It keeps their ids, so that feedback still finds them. */
export async function sampleCalls(
  input: Omit<CallFiles, "label_paths"> & { segments?: string[]; destination: string },
): Promise<void> {
  const names = callSchema(input.segments).map(({ name }) => name);
  const sql = `SELECT ${names.map(quoteName)} ${sampleSql(input, names)} ORDER BY ${FILE}, ${ROW}`;
  await withConnection((connection) => writeParquet(connection, sql, input.destination, names.length));
}

export async function checkCalls({
  reference,
  window,
  ...watched
}: Record<"reference" | "window", CallFiles> & Watched): Promise<Compared> {
  const names = callSchema(watched.segments).map(({ name }) => name);
  const [baseline, current] = await Promise.all([reference, window].map((files) => readCalls(files, names)));
  return compareTraffic({ baseline, current }, watched);
}

function readCalls(files: CallFiles, names: string[]): Promise<Call[]> {
  const labels = files.label_paths.length > 0 ? storedRows(files.label_paths, ["id", "feedback"]) : null;
  const late = `SELECT ${asId("id")} AS late_id, arg_max(${asNumber("feedback")}, (${FILE} << 40) + ${ROW}) AS late
                FROM ${labels} GROUP BY ALL`;
  const ends = `left(prompt, ${READ_LENGTH}) || '…' || right(prompt, ${READ_LENGTH - 1})`;
  const values = new Map(
    Object.entries({
      prompt: `CASE WHEN length(prompt) > ${2 * READ_LENGTH} THEN ${ends} ELSE prompt END`,
      answer: `left(answer, ${READ_LENGTH})`,
      error: `left(error, ${READ_LENGTH})`,
      system_prompt: "NULL",
      feedback: labels ? "coalesce(late, feedback)" : "feedback",
    }),
  );
  const sql = `SELECT ${names.map((name) => cellSql(name, values.get(name)))} FROM (${sampleSql(files, names)})
               ${labels ? `LEFT JOIN (${late}) ON late_id = ${asId("id")}` : ""} ORDER BY ${FILE}, ${ROW}`;
  return withConnection(async (connection) => (await Array.fromAsync(streamCalls(connection, sql))).flat());
}
