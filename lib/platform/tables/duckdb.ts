import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { type DuckDBConnection, type DuckDBDataChunk, DuckDBInstance } from "@duckdb/node-api";
import { quoteText } from "@/lib/platform/sql";
import { withScratch } from "./scratch";

/** Opening a database takes as long as checking a small window, so a thread keeps one between tasks. */
const spare: DuckDBInstance[] = [];

/** Runs `work` alone on an in-memory database that never reaches the network. Any table it makes must be TEMP. */
export function withConnection<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result> {
  return withScratch(async (scratch) => {
    const instance = spare.pop() ?? (await openInstance());
    const connection = await instance.connect();
    try {
      await connection.run(`SET temp_directory = ${quoteText(scratch())}`);
      return await work(connection);
    } finally {
      // This fails on a database that has spilled to its folder, or has met a fatal error.
      const isSound = await connection.run("SET temp_directory = ''; RESET threads").catch(() => null);
      connection.closeSync();
      if (isSound && spare.length === 0) spare.push(instance);
      else instance.closeSync();
    }
  });
}

function openInstance(): Promise<DuckDBInstance> {
  return DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    enable_external_file_cache: "false",
  });
}

/** A small result, as plain values. The caller knows what its own SQL returns. */
export async function queryRows<Row extends unknown[]>(connection: DuckDBConnection, sql: string): Promise<Row[]> {
  return (await connection.runAndReadAll(sql)).getRowsJS() as Row[];
}

/** For a plain scan, of which a check runs two at once. A stream's reader spins while it waits for other threads. */
export async function leaveHalfTheCores(connection: DuckDBConnection): Promise<void> {
  await connection.run(`SET threads = ${Math.max(1, availableParallelism() >> 1)}`);
}

/** Streams a large result in row order. DuckDB makes the next chunk while `use` has this one. */
export async function eachChunk(
  connection: DuckDBConnection,
  sql: string,
  use: (chunk: DuckDBDataChunk) => void,
): Promise<void> {
  // Other threads need room to decode ahead. With none, that room would only be fresh memory to pay for.
  await connection.run("SET streaming_buffer_size = if(current_setting('threads') = 1, '1MB', '32MB')");
  const result = await connection.stream(sql);
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; ) {
    const next = result.fetchChunk();
    try {
      use(chunk);
    } finally {
      chunk = await next;
    }
  }
}

/** A path to read. DuckDB takes every path for a pattern, so that `d[1].csv` would read `d1.csv`. */
export function quotePath(path: string): string {
  return quoteText(resolve(path).replace(/[[*?]/g, "[$&]"));
}

/** SQL for a FROM: the rows of one or more Parquet files in order, with their columns matched by name. */
export function parquetScan(paths: string[]): string {
  return `read_parquet([${paths.map(quotePath).join(", ")}], union_by_name = true, hive_partitioning = false)`;
}
