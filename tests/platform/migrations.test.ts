import { join } from "node:path";
import { createClient } from "@libsql/client";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "@/lib/platform/db/migrate";
import { temporaryFolder } from "@/tests/support/folders";

async function databaseAt(version: number) {
  const client = createClient({ url: `file:${join(temporaryFolder(), "old.db")}` });
  onTestFinished(() => client.close());
  const applied = readMigrationFiles({ migrationsFolder: "drizzle" }).slice(0, version);
  await client.migrate([...applied.flatMap(({ sql }) => sql), `PRAGMA user_version = ${version}`]);
  return client;
}

test("a feed with one file of keys still knows them on each day of its lateness", async () => {
  const client = await databaseAt(3);
  await client.migrate([
    `INSERT INTO feeds (model_id, kind, source, table_name, time, lateness_minutes, watermark, seen_file_id, revision)
     VALUES (1, 'rows', 'shop', 'log', 'at', 1440, '2026-03-31T12:00:00.000Z', 7, 'a'),
            (1, 'labels', 'shop', 'log', 'at', 1440, NULL, NULL, 'b')`,
  ]);
  await migrate(client);
  const { rows } = await client.execute("SELECT days FROM feeds ORDER BY revision");
  expect(rows.map(({ days }) => JSON.parse(days))).toMatchObject([
    [
      { day: "2026-03-31T00:00:00.000Z", seen_file_id: 7 },
      { day: "2026-04-01T00:00:00.000Z", seen_file_id: 7 },
    ],
    [],
  ]);
});
