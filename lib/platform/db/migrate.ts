import { join } from "node:path";
import type { Client } from "@libsql/client";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { DriftpenError } from "@/lib/core/errors";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";

/**
 * Applies the missing migrations in one commit. Drizzle's own migrator reads what is applied before it takes the
 * write lock, so two processes that start together would both apply them.
 */
export async function migrate(client: Client): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: join(PACKAGE_ROOT, "drizzle") });
  // A migration that rebuilds a table drops the old one, which would cascade to its children.
  await client.execute("PRAGMA foreign_keys = OFF");
  const transaction = await client.transaction("write");
  try {
    const applied = Number((await transaction.execute("PRAGMA user_version")).rows[0].user_version);
    if (applied > migrations.length) {
      throw new DriftpenError("conflict", "This data folder was written by a newer Driftpen. Upgrade to open it.");
    }
    if (applied < migrations.length) {
      await transaction.batch(migrations.slice(applied).flatMap((migration) => migration.sql));
      await transaction.execute(`PRAGMA user_version = ${migrations.length}`);
    }
    await transaction.commit();
  } finally {
    transaction.close();
  }
  await client.execute("PRAGMA foreign_keys = ON");
}
