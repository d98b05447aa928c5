import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { type Client, LibsqlError, type ResultSet } from "@libsql/client/sqlite3";
import { DrizzleQueryError } from "drizzle-orm";
import type { BaseSQLiteDatabase } from "drizzle-orm/sqlite-core";
import pLimit from "p-limit";
import { DriftpenError } from "@/lib/core/errors";
import { explainFullDisk } from "@/lib/platform/disk";
import { openClient } from "./client";
import { drizzleOn } from "./driver";
import { migrate } from "./migrate";
import { shortenWal, WAL_SETTINGS } from "./wal";

export type Db = BaseSQLiteDatabase<"async", ResultSet>;

/** Commits all of `work` or none. It may run more than once, so it must await nothing but the database. */
export type Transact = <Result>(work: (db: Db) => Promise<Result>) => Promise<Result>;

export interface Database {
  db: Db;
  transact: Transact;
  close(): Promise<void>;
}

/** The driver blocks the event loop while it waits for a lock, so it waits briefly and is asked again. */
const BLOCKING_WAIT_MS = 20;
const BUSY_DEADLINE_MS = 15_000;
/** In WAL mode a reader waits only while another process recovers the log after a crash. */
const READER_WAIT_MS = 5_000;

export async function openDatabase(path: string): Promise<Database> {
  const writer = openClient(path, BLOCKING_WAIT_MS);
  const writerDb = drizzleOn(writer);
  const oneAtATime = pLimit(1);

  try {
    await retryWhileBusy(writer, () => writer.execute("PRAGMA journal_mode = WAL"));
    await retryWhileBusy(writer, () => migrate(writer));
  } catch (error) {
    writer.close();
    throw error;
  }
  const reader = openClient(path, READER_WAIT_MS);
  await reader.execute("PRAGMA query_only = ON");

  return {
    db: drizzleOn(reader),
    transact: (work) =>
      oneAtATime(async () => {
        // The driver never yields, so a run of commits would keep every request and timer waiting.
        await setImmediate();
        return retryWhileBusy(writer, async () => {
          await shortenWal(path, writer, reader);
          return writerDb.transaction(work);
        });
      }),
    close: () =>
      oneAtATime(() => {
        reader.close();
        writer.close();
      }),
  };
}

async function retryWhileBusy<Result>(client: Client, attempt: () => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + BUSY_DEADLINE_MS;
  for (;;) {
    try {
      // Each time, since a connection that was opened again has forgotten them.
      await client.executeMultiple(WAL_SETTINGS);
      return await attempt();
    } catch (thrown) {
      // Drizzle's wrapper quotes the statement's values, which must not reach a log.
      const error = thrown instanceof DrizzleQueryError ? thrown.cause : thrown;
      if (!(error instanceof LibsqlError)) throw error;
      // After one SQLITE_BUSY a connection reports success for writes that it never commits (libsql-client-ts#352).
      await client.reconnect();
      if (!error.code.startsWith("SQLITE_BUSY")) throw explainFullDisk(error);
      if (performance.now() > deadline) {
        throw new DriftpenError("unavailable", "Another process holds the database. Nothing was stored; try again.");
      }
      await sleep(BLOCKING_WAIT_MS);
    }
  }
}
