import { integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Summary } from "@/lib/core/checks/summary";
import type { Span } from "@/lib/core/schedules/periods";
import { FEED_KINDS } from "@/lib/core/sources/inputs";
import type { DayTally } from "@/lib/platform/sources/days";
import { rowFiles } from "./datasets";
import { models } from "./models";

/** A recent day as it was last read. If its rows were copied, a row file holds their keys. */
export type FeedDay = DayTally & { seen_file_id?: number };

/** A table in a source, from which a model's rows or labels are read. The source is known by its name alone. */
export const feeds = sqliteTable(
  "feeds",
  {
    model_id: integer()
      .notNull()
      .references(() => models.id, { onDelete: "cascade" }),
    kind: text({ enum: FEED_KINDS }).notNull(),
    source: text().notNull(),
    table: text("table_name").notNull(),
    time: text().notNull(),
    lateness_minutes: real().notNull(),
    /** Rows before this time are not read again. It moves only in the commit that stores what was read. */
    watermark: text(),
    days: text({ mode: "json" }).$type<FeedDay[]>().notNull().default([]),
    /** Changes with the watermark or the table, so that of two readings at once only one commits. */
    revision: text().notNull(),
    read_at: text(),
    error: text(),
  },
  (table) => [primaryKey({ columns: [table.model_id, table.kind] })],
);

/** Marks a batch that a cluster cut as one window. With a summary, the batch is a sample of that window. */
export const clusterWindows = sqliteTable("cluster_windows", {
  file_id: integer()
    .primaryKey()
    .references(() => rowFiles.id, { onDelete: "cascade" }),
  period: text({ mode: "json" }).$type<Span>(),
  summary: text({ mode: "json" }).$type<Summary>(),
});
