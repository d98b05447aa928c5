import type { Unread } from "@/lib/core/checks/profile";
import { DriftpenError } from "@/lib/core/errors";
import { shortened, strayCell } from "@/lib/core/words";
import { secondsSql } from "./cells/durations";
import { isMissingNumberSql } from "./cells/missing";
import { isNumber, isPlainNumber, numberSql } from "./cells/numbers";
import { patternSql } from "./cells/rewrites";
import { cleanCategorySql, cleanTextSql, trimmedSql } from "./cells/text";
import { numberedTimeSql, timeSql, YEAR_LAST } from "./cells/times";
import { vectorSql } from "./cells/vectors";
import { queryRows } from "./duckdb";
import type { Cell } from "./formats/source";
import type { DateOrder, Reading } from "./options";
import type { PlannedColumn } from "./plan";
import { type Expression, sqlOf, within } from "./select";
import type { Table } from "./table";

/** SQL for a column's values, and for the text of each cell that should be a number or a time and is not. */
export interface ValueSql {
  value: Expression;
  unread: Expression | null;
}

type Example = Pick<Unread, "example" | "place">;

/** A few dates that contradict the reference's order are likelier mistyped than a change of order. */
const LEAST_SHARE_OF_OTHER_ORDER = 0.1;
/** With fewer, planning a rule for each column costs more than it saves. */
const LEAST_ROWS_FOR_OWN_RULE = 100_000;

/** Every column as DOUBLE, TIMESTAMP, VARCHAR or a list, and the table's reading with the order that its dates show. */
export async function readValues(table: Table): Promise<{ values: ValueSql[]; reading: Reading }> {
  const { columns, options, reading } = table;
  const shown = new Map<PlannedColumn, DateOrder | "either" | null>();
  for (const column of options.date_order ? [] : columns) {
    if (column.type === "time" && column.values.some((text) => YEAR_LAST.test(text))) {
      shown.set(column, await shownOrder(table, column));
    }
  }
  const orders = new Set([...shown.values()].filter((order) => order === "dmy" || order === "mdy"));
  const date_order = orders.size === 1 ? [...orders][0] : reading.date_order;

  const values = columns.map((column): ValueSql => {
    const { name, type } = column;
    if (type === "numeric") return numberValueSql(column);
    if (type === "embedding") return parsedBy(column, "list", vectorSql);
    if (type !== "time") return { value: textValueSql(column, table.likelyRows), unread: null };
    const own = shown.get(column);
    if (own === null && date_order === null && name === options.time) throw ambiguous(column);
    return timeValueSql(column, own === "either" ? "dmy" : (own ?? date_order));
  });
  return { values, reading: { ...reading, date_order } };
}

function textValueSql({ index, values, text, isRespelled }: PlannedColumn, rows: number): Expression {
  const seen = new Set(values);
  const isFamiliar = rows >= LEAST_ROWS_FOR_OWN_RULE && !isRespelled && seen.size < values.length / 10;
  return { index, rule: (cell) => (isFamiliar ? cleanCategorySql(cell, text, seen) : cleanTextSql(cell, text)) };
}

export function numberValueSql(column: PlannedColumn): ValueSql {
  const { mark, isDuration, isFraction, text } = column;
  const read = parsedBy(column, "number", (cell) => {
    if (isDuration) return secondsSql(trimmedSql(cell));
    const number = numberSql(cell, mark ?? ".");
    return isFraction ? `CASE WHEN contains(${cell}, '%') THEN round(${number} / 100, 15) ELSE ${number} END` : number;
  });
  const codes = text.missing.filter(isPlainNumber).map((code) => `'${code}'::DOUBLE`);
  if (codes.length === 0) return read;
  return { ...read, value: within(read.value, (sql) => `CASE WHEN ${sql} NOT IN (${codes}) THEN ${sql} END`) };
}

/** A cell that is no list of numbers gives an empty one, which spares a check a second parsing of every cell. */
export function embeddingOrEmptySql({ index, isList, text, unreadIndex }: PlannedColumn): Expression {
  if (isList) return unreadIndex === null ? `c${index}` : `if(c${unreadIndex} IS NULL, c${index}, [])`;
  const isFilled = (cell: string): string => `NOT ${isMissingNumberSql(trimmedSql(cell), text.missing)}`;
  return { index, rule: (cell) => `coalesce(${vectorSql(cell)}, CASE WHEN ${isFilled(cell)} THEN []::DOUBLE[] END)` };
}

/** Whether the column named as the time holds plain numbers that can only put rows in order. */
export function isMereOrder({ type, holds, values }: PlannedColumn): boolean {
  if (type !== "time" || holds === "time" || values.length === 0 || !values.every(isNumber)) return false;
  return numberedTimeSql("", values.map(Number)) === null;
}

function timeValueSql(column: PlannedColumn, order: DateOrder | null): ValueSql {
  const numbers = column.values.map(Number);
  const numbered = (cell: string): string | null => numberedTimeSql(`TRY_CAST(${cell} AS DOUBLE)`, numbers);
  return parsedBy(column, "time", (cell) => (numbers.length > 0 && numbered(cell)) || timeSql(cell, order));
}

/** A column that the format itself holds as `kind` needs no rule. */
function parsedBy(column: PlannedColumn, kind: "number" | "time" | "list", rule: (cell: string) => string): ValueSql {
  const { index, holds, isList, text, unreadIndex } = column;
  if (kind === "list" ? isList : holds === kind) {
    const value = kind === "number" ? `c${index}::DOUBLE` : `c${index}`;
    return { value, unread: unreadIndex === null ? null : `c${unreadIndex}` };
  }
  const unread = (cell: string): string => `CASE WHEN ${cell} IS NOT NULL AND (${rule(cell)}) IS NULL
    THEN CASE WHEN NOT ${isMissingNumberSql(trimmedSql(cell), text.missing)} THEN ${trimmedSql(cell)} END END`;
  return { value: { index, rule }, unread: { index, rule: unread } };
}

/** What days above 12 anywhere in the column show. Dates such as 03/03/2026 read the same in either order. */
async function shownOrder(table: Table, { index }: PlannedColumn): Promise<DateOrder | "either" | null> {
  const part = (group: number): string =>
    `TRY_CAST(regexp_extract(trim(c${index}), ${patternSql(YEAR_LAST)}, ${group}) AS INT)`;
  const [[dayFirst, monthFirst, differ]] = await queryRows<[number, number, boolean]>(
    table.connection,
    `SELECT avg((a > 12)::INT), avg((b > 12)::INT), bool_or(a <> b)
     FROM (SELECT ${part(1)} AS a, ${part(2)} AS b FROM ${table.from})`,
  );
  if (!differ) return "either";
  const lead = Math.abs(dayFirst - monthFirst);
  if (lead === 0 || (table.reading.date_order && lead < LEAST_SHARE_OF_OTHER_ORDER)) return null;
  return dayFirst > monthFirst ? "dmy" : "mdy";
}

function ambiguous({ name, values }: PlannedColumn): DriftpenError {
  return new DriftpenError(
    "invalid_input",
    `In \`${name}\`, ${values.find((text) => YEAR_LAST.test(text))} is ambiguous: the day or the month may come first. ` +
      "Say which, as dmy or mdy, with the option `date_order`.",
  );
}

/** The first cell that `unread` picks out, and where it stands. */
async function firstUnread(table: Table, unread: Expression): Promise<Example | undefined> {
  const [found] = await queryRows<[string, bigint]>(
    table.connection,
    `FROM (SELECT ${sqlOf(unread)} AS text, row_number() OVER () - 1 FROM ${table.from}) WHERE text IS NOT NULL LIMIT 1`,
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
  const order = YEAR_LAST.test(wrong.example) && table.reading.date_order;
  const mend = order
    ? `Dates are read with the ${order === "dmy" ? "day" : "month"} first, unless the option \`date_order\` says otherwise`
    : "Write times such as 2026-03-01T23:30:00Z";
  throw new DriftpenError(
    "invalid_input",
    `In \`${time}\`, ${strayCell(wrong.example)} (${wrong.place}) is not a time. ${mend}.`,
  );
}
