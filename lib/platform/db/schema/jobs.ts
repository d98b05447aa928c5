import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Work that is still to do. A job's row goes when it completes or is given up. */
export const jobs = sqliteTable(
  "jobs",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    kind: text().notNull(),
    payload: text({ mode: "json" }).notNull(),
    queue: text(),
    key: text().unique(),
    model_name: text(),
    /** When the job may next be claimed. While it is held, that is the end of its lease. */
    run_at: text().notNull(),
    attempts: integer().notNull().default(0),
    lease_token: text(),
    holder_host: text(),
    holder_pid: integer(),
    created_at: text().notNull(),
  },
  (table) => [index("jobs_by_time").on(table.run_at), index("jobs_by_queue").on(table.queue)],
);
