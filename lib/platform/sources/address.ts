import { existsSync } from "node:fs";

/** Reads SOURCE:TABLE. A path gives null, and so does the name of a file that has a colon in it. */
export function splitSourceTable(name: string): { source: string; table: string } | null {
  const [, source, table] = /^([\w.-]+):([^/\\].*)$/s.exec(name) ?? [];
  return source && !existsSync(name) ? { source, table } : null;
}
