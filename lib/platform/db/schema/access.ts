import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { ROLES } from "@/lib/core/access";

export const tokens = sqliteTable("tokens", {
  id: integer().primaryKey({ autoIncrement: true }),
  name: text().notNull(),
  role: text({ enum: ROLES }).notNull(),
  hash: text().notNull().unique(),
  created_at: text().notNull(),
  revoked_at: text(),
});

/** A browser's session, or a one-time link to one. Each stands for a token, and dies with it. */
export const sessions = sqliteTable("sessions", {
  hash: text().primaryKey(),
  kind: text({ enum: ["cookie", "link"] }).notNull(),
  token_hash: text().notNull(),
  expires_at: text().notNull(),
});
