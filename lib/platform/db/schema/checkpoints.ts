import { blob, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const checkpoints = sqliteTable(
  "checkpoints",
  {
    thread_id: text().notNull(),
    namespace: text().notNull(),
    checkpoint_id: text().notNull(),
    parent_id: text(),
    checkpoint: blob({ mode: "buffer" }).notNull(),
    metadata: blob({ mode: "buffer" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.thread_id, table.namespace, table.checkpoint_id] })],
);

/** A channel's value is stored once for each version, however many checkpoints hold it. */
export const checkpointValues = sqliteTable(
  "checkpoint_values",
  {
    thread_id: text().notNull(),
    namespace: text().notNull(),
    channel: text().notNull(),
    version: text().notNull(),
    type: text().notNull(),
    value: blob({ mode: "buffer" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.thread_id, table.namespace, table.channel, table.version] })],
);

export const checkpointWrites = sqliteTable(
  "checkpoint_writes",
  {
    thread_id: text().notNull(),
    namespace: text().notNull(),
    checkpoint_id: text().notNull(),
    task_id: text().notNull(),
    position: integer().notNull(),
    task_path: text().notNull(),
    channel: text().notNull(),
    type: text().notNull(),
    value: blob({ mode: "buffer" }).notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.thread_id, table.namespace, table.checkpoint_id, table.task_id, table.position] }),
  ],
);
