import { index, integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Windowing } from "@/lib/core/schedules/schedule";
import { models } from "./models";

export const schedules = sqliteTable(
  "schedules",
  {
    model_id: integer()
      .primaryKey()
      .references(() => models.id, { onDelete: "cascade" }),
    cron: text().notNull(),
    time_zone: text().notNull(),
    window: text({ mode: "json" }).$type<Windowing>().notNull(),
    expect_rows_within_hours: real(),
    next_run_at: text().notNull(),
    last_run_at: text(),
    /** When to look whether rows have come. It is moved on if they have. */
    rows_due_at: text(),
    /** Whether the present silence has been reported. */
    is_silent: integer({ mode: "boolean" }).notNull().default(false),
    updated_at: text().notNull(),
  },
  (table) => [index("schedules_by_time").on(table.next_run_at), index("schedules_by_deadline").on(table.rows_due_at)],
);

/** A running server. A clean stop removes the row, so one that is left behind tells of a crash. */
export const pulses = sqliteTable("pulses", {
  id: integer().primaryKey({ autoIncrement: true }),
  host: text().notNull(),
  pid: integer().notNull(),
  seen_at: text().notNull(),
});
