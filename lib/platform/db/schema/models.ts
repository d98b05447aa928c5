import { integer, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import { TASKS } from "@/lib/core/target";

export const models = sqliteTable("models", {
  id: integer().primaryKey({ autoIncrement: true }),
  name: text().notNull().unique(),
  description: text().notNull().default(""),
  kind: text({ enum: ["tabular"] }).notNull(),
  /** Made by `--sample`, and labelled so wherever it is shown. */
  sample: integer({ mode: "boolean" }).notNull().default(false),
  task: text({ enum: TASKS }),
  columns: text({ mode: "json" }).$type<ColumnRoles>().notNull().default({}),
  champion_version: integer(),
  created_at: text().notNull(),
});

export const versions = sqliteTable(
  "versions",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    model_id: integer()
      .notNull()
      .references(() => models.id, { onDelete: "cascade" }),
    /** Counts from 1 within the model. */
    version: integer().notNull(),
    stage: text({ enum: ["champion", "challenger", "rejected", "retired"] }).notNull(),
    origin: text({ enum: ["built_in", "user"] }).notNull(),
    /** The run whose approval led to it. */
    thread_id: text(),
    created_at: text().notNull(),
    promoted_at: text(),
  },
  (table) => [unique().on(table.model_id, table.version)],
);
