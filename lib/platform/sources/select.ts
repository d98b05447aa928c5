import { nameKey } from "@/lib/core/checks/column-kinds";
import { DriftpenError } from "@/lib/core/errors";
import { shortened } from "@/lib/core/words";
import { quoteName } from "@/lib/platform/sql";
import type { Database, RemoteColumn } from "./database";
import { quoteTable, quoteTime } from "./sql";

/** A table's rows, or those whose `time` is at or after `since` and before `until`. */
export interface Range {
  table: string;
  time?: string;
  since?: string | null;
  until?: string | null;
}

export interface Selection {
  database: Database;
  columns: RemoteColumn[];
  time?: RemoteColumn;
  /** SQL for a FROM, with its WHERE. */
  from: string;
}

export async function select(database: Database, range: Range): Promise<Selection> {
  const table = quoteTable(range.table);
  const columns = await database.columnsOf(table);
  const time = range.time === undefined ? undefined : getColumn(columns, range.time);
  if (time && !isTime(time)) {
    throw new DriftpenError(
      "invalid_input",
      `\`${time.name}\` is of type ${time.type}. A time column is a timestamp or a date; a view can make one.`,
    );
  }
  return narrow({ database, columns, time, from: `${table} WHERE true` }, range);
}

export function narrow(selection: Selection, { since, until }: Pick<Range, "since" | "until">): Selection {
  const { time, from } = selection;
  const bound = (sign: string, at?: string | null): string =>
    time && at ? ` AND ${quoteName(time.name)} ${sign} ${quoteTime(at)}` : "";
  return { ...selection, from: from + bound(">=", since) + bound("<", until) };
}

export function isTime({ kind }: RemoteColumn): boolean {
  return kind === "timestamp" || kind === "date";
}

export function findColumn(columns: RemoteColumn[], name: string): RemoteColumn | undefined {
  return columns.find((column) => nameKey(column.name) === nameKey(name));
}

export function getColumn(columns: RemoteColumn[], name: string): RemoteColumn {
  const column = findColumn(columns, name);
  if (column) return column;
  const names = shortened(columns.map((other) => other.name).join(", "), 400);
  throw new DriftpenError("invalid_input", `The table has no column \`${name}\`. Its columns are: ${names}.`);
}

export function selectSql({ columns, from }: Selection): string {
  return `SELECT ${columns.map(({ sql }) => sql).join(", ")} FROM ${from}`;
}
