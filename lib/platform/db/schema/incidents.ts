import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { INCIDENT_KINDS, SEVERITIES } from "@/lib/core/incidents";

export const incidents = sqliteTable(
  "incidents",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    kind: text({ enum: INCIDENT_KINDS }).notNull(),
    source: text().notNull(),
    description: text().notNull(),
    severity: text({ enum: SEVERITIES }).notNull(),
    /** Null when it may concern every model. */
    model_name: text(),
    created_at: text().notNull(),
    resolved_at: text(),
  },
  (table) => [index("incidents_by_model").on(table.model_name)],
);
