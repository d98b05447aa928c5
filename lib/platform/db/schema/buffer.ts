import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ofModel } from "./models";

/** Small uploads that were committed together, and are not in a Parquet file yet. Each has its receipt already. */
export const bufferedGroups = sqliteTable(
  "buffered_groups",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    model_id: ofModel(),
    /** A group that the reader has `refused` is kept until a person has it read again, or discards it. */
    kind: text({ enum: ["batch", "labels", "refused", "refused_labels"] }).notNull(),
    rows: integer().notNull(),
    created_at: text().notNull(),
    /** The batches or label files, in the order of their rows. */
    receipts: text({ mode: "json" }).$type<{ id: number; rows: number }[]>().notNull(),
    /** What later uploads are held against. An early label has a null time. */
    names: text({ mode: "json" }).$type<{ id: number; time: number | null; version: number }[]>().notNull(),
    /** The rows as JSON objects, with commas between them. */
    json: text().notNull(),
  },
  (table) => [index("buffered_groups_by_model").on(table.model_id)],
);
