import { join } from "node:path";
import type { Client, Transaction } from "@libsql/client";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { DriftpenError } from "@/lib/core/errors";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";

/**
 * Applies the missing migrations in one commit. Drizzle's own migrator reads what is applied before it takes the
 * write lock, so two processes that start together would both apply them.
 */
export async function migrate(client: Client): Promise<void> {
  const migrations = readMigrations();
  // A migration that rebuilds a table drops the old one, which would cascade to its children.
  await client.execute("PRAGMA foreign_keys = OFF");
  const transaction = await client.transaction("write");
  try {
    const applied = await requireKnownSchema(transaction);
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

/** Gives the number of migrations that a database has had, unless it has had one that this release does not know. */
export async function requireKnownSchema(database: Pick<Transaction, "execute">): Promise<number> {
  const applied = Number((await database.execute("PRAGMA user_version")).rows[0].user_version);
  if (applied <= readMigrations().length) return applied;
  throw new DriftpenError("conflict", "This data folder was written by a newer Driftpen. Upgrade to open it.");
}

function readMigrations(): MigrationMeta[] {
  return readMigrationFiles({ migrationsFolder: join(PACKAGE_ROOT, "drizzle") });
}
