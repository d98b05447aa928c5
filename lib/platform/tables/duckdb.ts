import { resolve } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { withScratch } from "./scratch";

/** Runs `work` on a private in-memory database that never reaches the network. */
export function withConnection<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result> {
  return withScratch(async (scratch) => {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      temp_directory: scratch(),
    });
    const connection = await instance.connect();
    try {
      return await work(connection);
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  });
}

/** A small result, as plain values. The caller knows what its own SQL returns. */
export async function queryRows<Row extends unknown[]>(connection: DuckDBConnection, sql: string): Promise<Row[]> {
  return (await connection.runAndReadAll(sql)).getRowsJS() as Row[];
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A path to read. DuckDB takes every path for a pattern, so that `d[1].csv` would read `d1.csv`. */
export function quotePath(path: string): string {
  return quoteText(resolve(path).replace(/[[*?]/g, "[$&]"));
}

/** SQL for a FROM: the rows of one or more Parquet files in order, with their columns matched by name. */
export function parquetScan(paths: string[]): string {
  return `read_parquet([${paths.map(quotePath).join(", ")}], union_by_name = true, hive_partitioning = false)`;
}
