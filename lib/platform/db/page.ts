import { and, desc, lt, type SQL } from "drizzle-orm";
import type { SQLiteColumn, SQLiteSelect } from "drizzle-orm/sqlite-core";
import type { Page, PageQuery } from "@/lib/core/paging";

/** One page of a `$dynamic()` select, newest first. Paging by id keeps a deep page as quick as the first. */
export async function readPage<Select extends SQLiteSelect & PromiseLike<{ id: number }[]>>(
  select: Select,
  id: SQLiteColumn,
  { before, limit }: PageQuery,
  ...filters: (SQL | undefined)[]
): Promise<Page<Awaited<Select>[number]>> {
  const rows = await select
    .where(and(before === undefined ? undefined : lt(id, before), ...filters))
    .orderBy(desc(id))
    .limit(limit + 1);
  return { items: rows.slice(0, limit), next: rows.length > limit ? rows[limit - 1].id : null };
}
