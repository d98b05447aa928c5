import { and, eq, inArray, isNull, lt, min, sql } from "drizzle-orm";
import { DAY, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checks } from "@/lib/platform/db/schema/checks";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { models } from "@/lib/platform/db/schema/models";
import { type Tx, write } from "@/lib/platform/db/write";
import { touchFiles } from "@/lib/platform/files";

const RETENTION_DAYS = sql<number>`${models.settings} ->> 'retention_days'`;

/** Lets go of the rows of old, mature checks, for the models that ask for it. Their figures and reports stay. */
export async function applyRetention(ctx: Context): Promise<void> {
  const limited = await ctx.db
    .select({ id: models.id, name: models.name, days: RETENTION_DAYS })
    .from(models)
    .where(sql`${RETENTION_DAYS} is not null`);
  for (const { id, name, days } of limited) {
    const paths = await write(ctx, async (tx) => {
      const removed = await removeOldFiles(tx, id, days * DAY);
      if (removed.length > 0) await audit(tx, "rows.expired", name, { files: removed.length, retention_days: days });
      return removed.map(({ path }) => path);
    });
    await touchFiles(ctx, paths);
  }
}

async function removeOldFiles({ db, now }: Tx, modelId: number, keepMs: number): Promise<{ path: string }[]> {
  const cutoff = shiftTime(now, -keepMs);
  const ofKind = (kind: "batch" | "labels") => and(eq(rowFiles.model_id, modelId), eq(rowFiles.kind, kind));
  const old = db
    .select({ id: checks.id })
    .from(checks)
    .where(and(eq(checks.model_id, modelId), lt(checks.created_at, cutoff), isNull(checks.matures_at)));
  const rows = await db.delete(rowFiles).where(inArray(rowFiles.check_id, old)).returning();

  // Labels can come before their rows, so they are kept for as long again before the oldest row that stays.
  const [{ oldest }] = await db
    .select({ oldest: min(rowFiles.created_at) })
    .from(rowFiles)
    .where(ofKind("batch"));
  const isOld = lt(rowFiles.created_at, shiftTime(oldest ?? cutoff, -keepMs));
  return [
    ...rows,
    ...(await db
      .delete(rowFiles)
      .where(and(ofKind("labels"), isOld))
      .returning()),
  ];
}
