import { and, eq, inArray, isNull, sum } from "drizzle-orm";
import type { Reader } from "@/lib/platform/context";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import type { Model } from "./models";

/** The rows that no check has taken, be they in files or in the buffer. */
export async function countWaitingRows(ctx: Reader, model: Model): Promise<number> {
  const [{ rows }] = await ctx.db
    .select({ rows: sum(rowFiles.rows).mapWith(Number) })
    .from(rowFiles)
    .where(and(eq(rowFiles.model_id, model.id), eq(rowFiles.kind, "batch"), isNull(rowFiles.check_id)));
  return (rows ?? 0) + (await countBuffered(ctx, model, ["batch"]));
}

export async function countBuffered(
  { db }: Reader,
  model: Model,
  kinds: (typeof bufferedGroups.$inferSelect)["kind"][],
): Promise<number> {
  const [{ rows }] = await db
    .select({ rows: sum(bufferedGroups.rows).mapWith(Number) })
    .from(bufferedGroups)
    .where(and(eq(bufferedGroups.model_id, model.id), inArray(bufferedGroups.kind, kinds)));
  return rows ?? 0;
}
