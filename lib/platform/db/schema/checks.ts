import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { models } from "./models";

/** One window of a model's rows, compared with its reference. */
export const checks = sqliteTable(
  "checks",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    model_id: integer()
      .notNull()
      .references(() => models.id, { onDelete: "cascade" }),
    status: text({ enum: ["stable", "drifted", "broken", "insufficient_data"] }).notNull(),
    rows: integer().notNull(),
    champion_version: integer(),
    created_at: text().notNull(),
  },
  (table) => [index("checks_by_model").on(table.model_id)],
);
