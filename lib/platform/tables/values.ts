import type { Unread } from "@/lib/core/checks/profile";
import { DriftpenError } from "@/lib/core/errors";
import { shortened } from "@/lib/core/words";
import { isMissingNumberSql } from "./cells/missing";
import { isNumber, isPlainNumber, numberSql } from "./cells/numbers";
import { cleanTextSql, trimmedSql } from "./cells/text";
import { respell, respellSql } from "./cells/time-spellings";
import { type DateOrder, numberedTimeSql, timeSql, YEAR_LAST } from "./cells/times";
import { queryRows } from "./duckdb";
import type { Cell } from "./formats/source";
import type { PlannedColumn } from "./plan";
import type { Table } from "./table";

/** SQL for a column's values, and for the text of each cell that should be a number or a time and is not. */
export interface ValueSql {
  value: string;
  unread: string | null;
}

type Example = Pick<Unread, "example" | "place">;

/** As DOUBLE, TIMESTAMP or VARCHAR. */
async function valueSql(table: Table, column: PlannedColumn): Promise<ValueSql> {
  if (column.type === "numeric") return numberValueSql(column);
  if (column.type === "time") return timeValueSql(table, column);
  return { value: cleanTextSql(`c${column.index}::VARCHAR`, column.text), unread: null };
}

export function numberValueSql(column: PlannedColumn): ValueSql {
  const { index, holds, mark, text } = column;
  const parsed = holds === "number" ? `c${index}::DOUBLE` : numberSql(`c${index}::VARCHAR`, mark);
  const codes = text.missing.filter(isPlainNumber).map((code) => `'${code}'::DOUBLE`);
  const value = codes.length > 0 ? `CASE WHEN ${parsed} NOT IN (${codes}) THEN ${parsed} END` : parsed;
  return { value, unread: unreadSql(column, holds === "number" ? null : parsed) };
}

/** Whether the column named as the time holds plain numbers that can only put rows in order. */
export function isMereOrder({ type, holds, values }: PlannedColumn): boolean {
  if (type !== "time" || holds === "time" || values.length === 0 || !values.every(isNumber)) return false;
  return numberedTimeSql("", values.map(Number)) === null;
}

async function timeValueSql(table: Table, column: PlannedColumn): Promise<ValueSql> {
  const { index, holds, values } = column;
  if (holds === "time") return { value: `c${index}`, unread: unreadSql(column, null) };
  const numbered = values.length > 0 && numberedTimeSql(`TRY_CAST(c${index} AS DOUBLE)`, values.map(Number));
  const value = numbered || timeSql(`c${index}::VARCHAR`, await dateOrder(table, column), values);
  return { value, unread: unreadSql(column, value) };
}

function unreadSql({ index, text, unreadIndex }: PlannedColumn, parsed: string | null): string | null {
  if (parsed === null) return unreadIndex === null ? null : `c${unreadIndex}`;
  const cell = trimmedSql(`c${index}::VARCHAR`);
  return `CASE WHEN c${index}::VARCHAR IS NOT NULL AND (${parsed}) IS NULL
    THEN CASE WHEN NOT ${isMissingNumberSql(cell, text.missing)} THEN ${cell} END END`;
}

/** The setting, or else what a day above 12 anywhere in the column shows. */
async function dateOrder(table: Table, { name, index, values }: PlannedColumn): Promise<DateOrder | null> {
  const { connection, from, options } = table;
  if (options.date_order) return options.date_order;
  const example = values.find((text) => new RegExp(YEAR_LAST).test(respell(text)));
  if (example === undefined) return null;
  const text = respellSql(`trim(c${index})`, values);
  const part = (group: number): string => `TRY_CAST(regexp_extract(${text}, '${YEAR_LAST}', ${group}) AS INT)`;
  const [[first, second, differ]] = await queryRows<[number, number, boolean]>(
    connection,
    `SELECT max(${part(1)}), max(${part(2)}), bool_or(${part(1)} <> ${part(2)}) FROM ${from}`,
  );
  if (first > 12 || !differ) return "dmy";
  if (second > 12) return "mdy";
  if (name !== options.time) return null;
  throw new DriftpenError(
    "invalid_input",
    `In \`${name}\`, ${example} is ambiguous: the day or the month may come first. ` +
      "Set --date-order (a model's `date_order`) to dmy or mdy.",
  );
}

/** The first cell that `unread` picks out, and where it stands. */
async function firstUnread(table: Table, unread: string): Promise<Example | undefined> {
  const [found] = await queryRows<[string, bigint]>(
    table.connection,
    `FROM (SELECT ${unread} AS text, row_number() OVER () - 1 FROM ${table.from}) WHERE text IS NOT NULL LIMIT 1`,
  );
  return found && (await examplesOf(table, [{ text: found[0], row: Number(found[1]) }]))[0];
}

/** The cells as a message shows them. */
export async function examplesOf(table: Table, cells: Cell[]): Promise<Example[]> {
  const places = await table.places(cells);
  return cells.map(({ text }, i) => ({ example: shortened(text, 40), place: places[i] }));
}

/** Refuses a table that lacks the column named as its time, or has anything but times in it. */
export async function requireTimes(table: Table, values: ValueSql[]): Promise<void> {
  const { time } = table.options;
  if (time === undefined || table.columns.length === 0) return;
  const at = table.columns.findIndex(({ name }) => name === time);
  if (at < 0) throw new DriftpenError("invalid_input", `The table has no time column \`${time}\`.`);
  const { unread } = values[at];
  const wrong = unread && (await firstUnread(table, unread));
  if (!wrong) return;
  throw new DriftpenError(
    "invalid_input",
    `In \`${time}\`, "${wrong.example}" (${wrong.place}) is not a time. Write times such as 2026-03-01T23:30:00Z.`,
  );
}

/** Every column's SQL, one after another, since a connection runs one query at a time. */
export async function allValueSql(table: Table): Promise<ValueSql[]> {
  const values: ValueSql[] = [];
  for (const column of table.columns) values.push(await valueSql(table, column));
  return values;
}
