import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Actor } from "@/lib/core/access";

export const auditTrail = sqliteTable(
  "audit_trail",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    at: text().notNull(),
    actor: text().notNull(),
    channel: text().$type<Actor["channel"]>().notNull(),
    action: text().notNull(),
    /** A name and not a key, since the trail outlives the model. */
    model_name: text(),
    detail: text({ mode: "json" }).$type<Record<string, unknown>>().notNull(),
  },
  (table) => [index("audit_by_model").on(table.model_name)],
);
