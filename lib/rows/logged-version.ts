import type { ColumnRoles } from "@/lib/core/models/column-roles";
import { quoteName } from "@/lib/platform/sql";
import { queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import type { Sides } from "./plan";
import { asId, FILE, ROW, storedRows } from "./select";
import { findSides } from "./versions";

export interface LoggedVersion {
  /** The version that scored the newest row, and how many of its rows bear that name. */
  label: string;
  rows: number;
  /** No other version was scoring rows at the same time. */
  is_alone: boolean;
  /** The version that seems to be the live one: the reference's if it is among them, or else the commonest. */
  live: string;
}

interface Request {
  paths: string[];
  roles: ColumnRoles & { version: string };
  reference: string[];
  /** Other files of the same window, whose rows these may shadow. */
  waiting: string[];
}

/** Null if no row of the stored files names a version. */
export async function readLoggedVersion({ paths, roles, reference, waiting }: Request): Promise<LoggedVersion | null> {
  const { version, time } = roles;
  const place = `(${FILE} << 40) + ${ROW}`;
  const order = [...(time ? [quoteName(time)] : []), place].map((column) => `max(${column}) DESC`);
  const sql = `SELECT ${asId(version)}, count(*)::INTEGER, min(${place}), max(${place}) FROM ${storedRows(paths, [version, time])}
               WHERE ${quoteName(version)} IS NOT NULL GROUP BY 1 ORDER BY ${order} LIMIT 2`;
  const [newest, next] = await withConnection((connection) =>
    queryRows<[string, number, bigint, bigint]>(connection, sql),
  );
  if (!newest) return null;
  const [label, rows, firstRow] = newest;
  const sidesOf = async (paths: string[], own?: string | null): Promise<Sides | undefined> =>
    (await findSides({ roles, reference: { paths, stride: 1 }, windows: [], own_versions: own ? [own] : [] }))[0];
  const isShadow = waiting.length > 0 && Boolean((await sidesOf([...waiting, ...paths], label))?.shadows.length);
  if (!next) return { label, rows, is_alone: !isShadow, live: label };

  const { shadows = [], canaries = [] } = (await sidesOf(paths, label)) ?? {};
  // With no times, only the order of the rows can show that one version followed the other.
  const is_alone = !isShadow && shadows.length === 0 && (time ? canaries.length === 0 : next[3] < firstRow);
  const live = (await sidesOf(paths, (await sidesOf(reference))?.live))?.live ?? label;
  return { label, rows, is_alone, live };
}
