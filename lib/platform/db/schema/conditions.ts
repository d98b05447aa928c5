import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Condition } from "@/lib/core/models/condition";
import { models } from "./models";

/**
 * Each model's condition, as it was last worked out. Triggers add a row for each model, and void it in the same commit
 * as any write to a table that the condition is read from.
 */
export const conditions = sqliteTable(
  "conditions",
  {
    model_id: integer()
      .primaryKey()
      .references(() => models.id, { onDelete: "cascade" }),
    name: text().notNull().default(""),
    condition: text().$type<Condition>().notNull().default("unchecked"),
    /** Its place in `CONDITIONS`. */
    urgency: integer().notNull().default(0),
    /** From this time on, the row says nothing. It is empty once void. */
    holds_until: text().notNull().default(""),
  },
  (table) => [
    index("conditions_by_end").on(table.holds_until),
    index("conditions_by_urgency").on(table.urgency, table.name, table.condition, table.holds_until),
  ],
);
