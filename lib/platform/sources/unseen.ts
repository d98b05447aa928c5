import { nameKey } from "@/lib/core/checks/column-kinds";
import { DriftpenError } from "@/lib/core/errors";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { parquetScan, queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import { quoteTime } from "./sql";

interface Sifting {
  /** Every row from the watermark on. */
  copy: string;
  columns: string[];
  /** The ones to pass on. */
  kept: string[];
  time: string;
  id?: string;
  watermark: string | null;
  lateness_ms: number;
  /** The keys of the rows from the watermark on that were passed on before. */
  seen: string | null;
  destinations: { unseen: string; seen: string };
}

/**
 * Writes the rows that were not seen before, oldest first, and the keys that the next reading will meet again. The new
 * watermark trails the newest row, and not the clock, so that rows which a nightly job loads are not passed over.
 */
export function siftUnseen(input: Sifting): Promise<{ rows: number; watermark: string }> {
  const { copy, columns, kept, id, watermark, lateness_ms, seen, destinations } = input;
  // It would hide DuckDB's own column of that name.
  if (columns.some((name) => nameKey(name) === "file_row_number")) {
    throw new DriftpenError("invalid_input", "No column may be named `file_row_number`. Rename it in a view.");
  }
  const time = quoteName(input.time);
  const whole = `md5(to_json([${columns.map((name) => `${quoteName(name)}::VARCHAR`)}])::VARCHAR)`;
  const given = id === undefined ? "NULL" : `'id ' || ${quoteName(id)}::VARCHAR`;

  return withConnection(async (connection) => {
    // Rows with no id are known by their cells, and equal ones by their number among the equals.
    await connection.run(`CREATE TEMP TABLE keys AS
      SELECT moment, place, coalesce(id, cells || row_number() OVER (PARTITION BY cells)) AS key
      FROM (SELECT ${time}, file_row_number, ${given}, CASE WHEN ${given} IS NULL THEN ${whole} END
            FROM ${parquetScan([copy])}) AS copied (moment, place, id, cells)`);
    const [[newest]] = await queryRows<[Date | null]>(connection, "SELECT max(moment) FROM keys");
    const fresh = `SELECT arg_min(place, (moment, place)) FROM keys
      ${seen ? `ANTI JOIN ${parquetScan([seen])} USING (key)` : ""} GROUP BY key`;
    const write = async (sql: string, path: string): Promise<number> =>
      Number((await queryRows<[bigint]>(connection, `COPY (${sql}) TO ${quoteText(path)} (FORMAT parquet)`))[0][0]);
    const rows = await write(
      `SELECT ${kept.map(quoteName)} FROM ${parquetScan([copy])} WHERE file_row_number IN (${fresh})
       ORDER BY ${time}, file_row_number`,
      destinations.unseen,
    );
    const trailing = new Date(+(newest ?? 0) - lateness_ms).toISOString();
    const next = watermark !== null && watermark > trailing ? watermark : trailing;
    await write(`SELECT DISTINCT key FROM keys WHERE moment >= ${quoteTime(next)}`, destinations.seen);
    return { rows, watermark: next };
  });
}
