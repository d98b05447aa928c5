import type { DuckDBMaterializedResult } from "@duckdb/node-api";
import { range } from "d3-array";
import { bytesOf, freeChunks } from "./chunks";
import { type Expression, selectSql } from "./select";
import type { Table } from "./table";

const CELLS_A_PASS = 2_000_000;
/** Fewer than `decode` takes, since the next pass and the other table's are held too. */
const MOST_COLUMNS_A_PASS = 200;

/**
 * Gives a Parquet file's columns of DOUBLE in turn, each good until the next is asked for. A few are held at a time, in
 * the same memory, and DuckDB decodes the next few meanwhile.
 */
export async function* numbersInTurn(table: Table, columns: Expression[], rows: number): AsyncGenerator<Float64Array> {
  const width = Math.min(columns.length, MOST_COLUMNS_A_PASS, Math.max(1, Math.floor(CELLS_A_PASS / rows)));
  const room = range(width).map(() => new Uint8Array(8 * rows));
  const start = (first: number): Promise<DuckDBMaterializedResult> | null => {
    if (first >= columns.length) return null;
    const reading = table.connection.run(selectSql(columns.slice(first, first + width), table.from));
    // Its failure is met when its turn comes.
    reading.catch(() => {});
    return reading;
  };
  for (let first = 0, next = start(0); next; first += width) {
    const result: DuckDBMaterializedResult = await next.catch((error) => Promise.reject(table.refusalFor(error)));
    next = start(first + width);
    const filled = room.slice(0, result.columnCount);
    for (let index = 0, at = 0, chunks = result.chunkCount; index < chunks; index++) {
      const chunk = result.getChunk(index);
      for (const [vector, bytes] of filled.entries()) bytes.set(bytesOf(chunk, vector, 8), at);
      at += 8 * chunk.rowCount;
      freeChunks(chunk.rowCount * filled.length, filled.length);
    }
    result.closeSync();
    for (const { buffer } of filled) yield new Float64Array(buffer);
  }
}
