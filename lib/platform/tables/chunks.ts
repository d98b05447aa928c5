import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";

const CELLS_BETWEEN_COLLECTIONS = 400_000;
/** A chunk that outlives two quick collections must wait for a full one. */
const CHUNKS_BETWEEN_COLLECTIONS = 6;
/** Each has room for 2,048 cells, though a wide file's may hold a hundred. */
const MOST_VECTORS_LEFT = 4000;

let used = { cells: 0, chunks: 0, vectors: 0 };
let collect: ((options: { type: "minor" }) => void) | undefined;

/** Streams a large result in row order. DuckDB makes the next chunk while `use` has this one. A heavy one holds long cells. */
export async function eachChunk(
  connection: DuckDBConnection,
  sql: string,
  use: (chunk: DuckDBDataChunk) => void,
  isHeavy = false,
): Promise<void> {
  const result = await connection.stream(sql);
  for (let chunk = await result.fetchChunk(); chunk?.rowCount;) {
    const next = result.fetchChunk();
    try {
      use(chunk);
      freeChunks(isHeavy ? CELLS_BETWEEN_COLLECTIONS : chunk.rowCount * chunk.columnCount, chunk.columnCount);
    } finally {
      chunk = await next;
    }
  }
}

/**
 * Only the garbage collector frees a chunk, and it cannot see how large one is. Left alone, it lets hundreds of megabytes
 * pile up, and fresh pages cost more than decoding into them does.
 */
export function freeChunks(cells: number, vectors: number): void {
  used = { cells: used.cells + cells, chunks: used.chunks + 1, vectors: used.vectors + vectors };
  const isDue = used.chunks >= CHUNKS_BETWEEN_COLLECTIONS && used.cells >= CELLS_BETWEEN_COLLECTIONS;
  if (!isDue && used.vectors < MOST_VECTORS_LEFT) return;
  used = { cells: 0, chunks: 0, vectors: 0 };
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("gc");
  }
  collect?.({ type: "minor" });
}

/** A vector's memory as it is, which is several times faster to copy than its values one by one. */
export function bytesOf(chunk: DuckDBDataChunk, vector: number, width: number): Uint8Array {
  return duckdb.vector_get_data(duckdb.data_chunk_get_vector(chunk.chunk, vector), width * chunk.rowCount);
}

/** A bit for each row that is not NULL, or nothing if none is NULL. */
export function validityOf(vector: duckdb.Vector, rows: number): Uint8Array | null {
  return duckdb.vector_get_validity(vector, 8 * Math.ceil(rows / 64));
}

export function isValid(bits: Uint8Array | null, row: number): boolean {
  return !bits || (bits[row >> 3] & (1 << (row & 7))) !== 0;
}
