import { nameKey } from "@/lib/core/checks/column-kinds";
import { namingColumns } from "@/lib/core/models/column-roles";
import type { FeedKind } from "@/lib/core/sources/inputs";
import { labelColumnsOf } from "@/lib/features/intake/add-labels";
import type { Feed } from "@/lib/features/intake/queries/feeds";
import type { Model } from "@/lib/features/models/queries/models";
import type { Database, RemoteColumn } from "@/lib/platform/sources/database";
import { type DayTally, tallyDays, tallyUntimed } from "@/lib/platform/sources/days";
import {
  byTime,
  findColumn,
  getColumn,
  narrow,
  type Period,
  select,
  type TimedSelection,
  where,
} from "@/lib/platform/sources/select";
import { quoteName } from "@/lib/platform/sql";

/** One look at a feed's table. */
export interface Reading {
  table: TimedSelection;
  /** Rows from this time on wait until it has come. */
  now: string;
  /** Earlier days are not looked at this time. */
  from: string | null;
}

/** What each of a table's columns is to a feed. */
export interface Layout {
  table: TimedSelection;
  /** Those that are stored. */
  kept: RemoteColumn[];
  /** Those that tell a row from others of its time. A row stays the same once it has a label. */
  key: RemoteColumn[];
  isKnownByCells: boolean;
  /** Those whose checksum shows that a day has changed. */
  summed: RemoteColumn[];
}

/** Calls are compared one by one, so even a cluster's are copied. */
export function asReadBy({ kind }: Model, database: Database): Database {
  return kind === "traffic" ? { ...database, sampleRows: null } : database;
}

/** Whether a cluster counts the rows where they are. Otherwise each is copied. */
export function isSummarised(database: Database, kind: FeedKind): boolean {
  return kind === "rows" && database.sampleRows !== null;
}

/** The rows that a feed is about. It fails if the table lacks a column that the feed needs. */
export async function selectFed(
  database: Database,
  model: Pick<Model, "name" | "columns">,
  feed: Pick<Feed, "kind" | "table" | "time">,
): Promise<TimedSelection> {
  const table = byTime(await select(database, feed.table), feed.time);
  if (feed.kind === "rows") return table;
  const [, label] = labelColumnsOf(model).map((name) => getColumn(table.columns, name));
  return where(table, `${quoteName(label.name)} IS NOT NULL`);
}

export function layoutOf({ schema, columns: roles }: Model, kind: FeedKind, table: TimedSelection): Layout {
  const { columns, time } = table;
  const isOther = (column: RemoteColumn): boolean => column !== time;
  if (kind === "labels") {
    const key = columnsOfRoles(table, [roles.id, roles.label]);
    const kept = [...key, ...columnsOfRoles(table, [roles.time])];
    // A corrected label changes neither a day's count nor its newest time.
    return { table, kept, key: kept, summed: key, isKnownByCells: false };
  }
  // The column that a table is read by would be a finding in each window, if the reference lacks it.
  const known = new Set([roles.time ?? "", ...(schema ?? []).map(({ name }) => name)].map(nameKey));
  const kept = columns.filter((column) => isOther(column) || known.has(nameKey(column.name)));
  const [[id], [label]] = [roles.id, roles.label].map((role) => columnsOfRoles(table, [role]));
  const key = id ? columnsOfRoles(table, namingColumns(roles)) : columns.filter((column) => column !== label);
  // A date has no newest time.
  return { table, kept, key: key.filter(isOther), summed: id && time.kind === "date" ? [id] : [], isKnownByCells: !id };
}

/** The rows with no time, and then each day of the period. */
export async function tallyCopied({ table, key, summed }: Layout, period: Period): Promise<DayTally[]> {
  return [await tallyUntimed(table, key), ...(await tallyDays(narrow(table, period), summed))];
}

export function columnsOfRoles({ columns }: TimedSelection, roles: (string | undefined)[]): RemoteColumn[] {
  return roles.flatMap((role) => (role && findColumn(columns, role)) || []);
}

export function namesOf(columns: RemoteColumn[]): string[] {
  return columns.map(({ name }) => name);
}
