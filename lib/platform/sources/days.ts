import { DAY, shiftTime } from "@/lib/platform/clock";
import { quoteName } from "@/lib/platform/sql";
import type { RemoteColumn } from "./database";
import { allRows } from "./database";
import type { Selection } from "./select";
import { quoteTime } from "./sql";

/** What a table held for one day in UTC. While both figures stay the same, the day has no new row. */
export interface DayTally {
  /** Its first moment. */
  day: string;
  rows: number;
  /** The newest row's time, and a checksum if one was asked for. It tells of rows that took the place of others. */
  digest: string;
}

/** PostgreSQL also has `-infinity` and years BC, which are no time of writing. */
const FIRST_DAY = "0001-01-01T00:00:00Z";

/** Has the database count each day that has rows, oldest first. */
export async function tallyDays(
  { database, from }: Selection,
  time: RemoteColumn,
  summed: RemoteColumn[] = [],
): Promise<DayTally[]> {
  const name = quoteName(time.name);
  // Trino takes a date in the value's own zone.
  const inUtc = time.type.endsWith("with time zone") ? `${name} AT TIME ZONE 'UTC'` : name;
  const cells = summed.map((column) => `CAST(${quoteName(column.name)} AS varchar)`).join(" || ' ' || ");
  const checksum = cells ? database.checksumSql(cells) : "''";
  const tallies = await allRows<[string, string | number, ...string[]]>(
    database,
    `SELECT CAST(${inUtc} AS date), count(*), CAST(max(${name}) AS varchar), ${checksum} FROM ${from}
     AND ${name} >= ${quoteTime(FIRST_DAY)} GROUP BY 1`,
  );
  // Asked for an order, PostgreSQL sorts the rows and not the days.
  return tallies
    .map(([date, rows, ...digest]) => ({
      day: new Date(date).toISOString(),
      rows: Number(rows),
      digest: digest.join(" "),
    }))
    .sort((one, other) => one.day.localeCompare(other.day));
}

/** Days that follow one another make one range, which an index on the time can serve. */
export function narrowToDays(selection: Selection, time: RemoteColumn, days: DayTally[]): Selection {
  const ranges: { since: string; until: string }[] = [];
  for (const { day } of days) {
    const [last, until] = [ranges.at(-1), shiftTime(day, DAY)];
    if (last?.until === day) last.until = until;
    else ranges.push({ since: day, until });
  }
  const name = quoteName(time.name);
  const within = ranges.map(({ since, until }) => `${name} >= ${quoteTime(since)} AND ${name} < ${quoteTime(until)}`);
  return { ...selection, from: `${selection.from} AND (${within.join(" OR ")})` };
}

export function startOfDay(time: number): string {
  return new Date(Math.floor(time / DAY) * DAY).toISOString();
}
