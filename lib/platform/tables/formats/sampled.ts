import type { DuckDBConnection } from "@duckdb/node-api";
import { queryRows } from "@/lib/platform/tables/duckdb";
import { placeOfRow, SAMPLE_ROWS, type Source, type SourceColumn } from "./source";

/** A source whose first rows DuckDB reads. */
export async function sampledSource(
  connection: DuckDBConnection,
  scan: string,
  columns: Omit<SourceColumn, "sample">[],
  rows: number,
): Promise<Source> {
  // One JSON text crosses from DuckDB far faster than thousands of cells.
  const [[json]] = await queryRows<[string]>(
    connection,
    `SELECT to_json([${columns.map((_, i) => `coalesce(list(coalesce(c${i}::VARCHAR, '')), [])`).join(", ")}])
     FROM (FROM ${scan} LIMIT ${SAMPLE_ROWS})`,
  );
  const samples: string[][] = JSON.parse(json);
  return {
    columns: columns.map((column, i) => ({ ...column, sample: samples[i] })),
    sampledWhole: rows <= SAMPLE_ROWS,
    likelyRows: rows,
    scan: () => scan,
    place: placeOfRow,
  };
}
