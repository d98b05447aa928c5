import { nameKey } from "@/lib/core/checks/column-kinds";
import { DriftpenError } from "@/lib/core/errors";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { parquetScan, queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import { quoteTime } from "./sql";

/** A file with the keys of one day's rows. */
interface DayKeys {
  day: string;
  path: string;
}

interface Sifting {
  copy: string;
  /** The columns to pass on. */
  kept: string[];
  time: string;
  id?: string;
  /** The columns by which a row with no id is known. */
  cells: string[];
  /** The rows that were passed on before. */
  seen: DayKeys[];
  /** Keeps the keys of rows that are gone. A day that is being loaded afresh lacks some of its rows for a while. */
  remembersAbsent: boolean;
  destinations: { unseen: string; seen: DayKeys[] };
}

/** Writes the rows that were not seen before, oldest first, and the keys that a later reading may meet again. */
export function siftUnseen(input: Sifting): Promise<number> {
  const { copy, cells, kept, id, seen, destinations } = input;
  // It would hide DuckDB's own column of that name.
  if ([...kept, input.time].some((name) => nameKey(name) === "file_row_number")) {
    throw new DriftpenError("invalid_input", "No column may be named `file_row_number`. Rename it in a view.");
  }
  const time = quoteName(input.time);
  const whole = `md5(to_json([${cells.map((name) => `${quoteName(name)}::VARCHAR`)}])::VARCHAR)`;
  const given = id === undefined ? "NULL" : `'id ' || ${quoteName(id)}::VARCHAR`;

  return withConnection(async (connection) => {
    // Rows with no id are known by their cells, and equal ones by their number among the equals.
    await connection.run(`CREATE TEMP TABLE keys AS
      SELECT moment, place, coalesce(id, cells || row_number() OVER (PARTITION BY cells)) AS key
      FROM (SELECT ${time}, file_row_number, ${given}, CASE WHEN ${given} IS NULL THEN ${whole} END
            FROM ${parquetScan([copy])}) AS copied (moment, place, id, cells)`);
    const fresh = `SELECT arg_min(place, (moment, place)) FROM keys
      ${seen.length > 0 ? `ANTI JOIN ${parquetScan(seen.map(({ path }) => path))} USING (key)` : ""} GROUP BY key`;
    const write = async (sql: string, path: string): Promise<number> =>
      Number((await queryRows<[bigint]>(connection, `COPY (${sql}) TO ${quoteText(path)} (FORMAT parquet)`))[0][0]);
    const rows = await write(
      `SELECT ${kept.map(quoteName)} FROM ${parquetScan([copy])} WHERE file_row_number IN (${fresh})
       ORDER BY ${time}, file_row_number`,
      destinations.unseen,
    );
    for (const { day, path } of destinations.seen) {
      const earlier = seen
        .filter((keys) => input.remembersAbsent && keys.day === day)
        .map((keys) => ` UNION FROM ${parquetScan([keys.path])}`);
      await write(`SELECT key FROM keys WHERE date_trunc('day', moment) = ${quoteTime(day)}${earlier.join("")}`, path);
    }
    return rows;
  });
}
