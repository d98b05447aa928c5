import { and, desc, eq, gt, lte, sql } from "drizzle-orm";
import { counted } from "@/lib/core/words";
import { clearIncident, recordIncident } from "@/lib/features/incidents/record";
import { HOUR, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { batches } from "@/lib/platform/db/schema/datasets";
import { models } from "@/lib/platform/db/schema/models";
import { schedules } from "@/lib/platform/db/schema/schedules";
import { type Tx, write } from "@/lib/platform/db/write";
import { type Schedule, silenceKey } from "./queries";

/** Records one incident for each model whose rows are overdue, and clears it when they come again. */
export async function watchForSilence(ctx: Context): Promise<void> {
  const now = ctx.clock().toISOString();
  const lastBatch = ctx.db
    .select({ at: batches.created_at })
    .from(batches)
    .where(and(eq(batches.model_id, sql`${schedules}.model_id`), gt(batches.rows, 0)))
    .orderBy(desc(batches.id))
    .limit(1);
  const overdue = await ctx.db
    .select({ schedule: schedules, name: models.name, state: models.state, lastAt: sql<string | null>`${lastBatch}` })
    .from(schedules)
    .innerJoin(models, eq(models.id, schedules.model_id))
    .where(lte(schedules.rows_due_at, now));

  for (const { schedule, name, state, lastAt } of overdue) {
    const heardAt = state === "active" ? lastAt : now;
    const due = heardAt && shiftTime(heardAt, (schedule.expect_rows_within_hours ?? 0) * HOUR);
    if (due && due > now) await write(ctx, (tx) => expectBy(tx, schedule, due));
    else if (!schedule.is_silent) await write(ctx, (tx) => report(tx, schedule, name, lastAt));
  }
}

async function expectBy(tx: Tx, schedule: Schedule, rows_due_at: string): Promise<void> {
  if (await change(tx, schedule, { rows_due_at, is_silent: false }))
    await clearIncident(tx, silenceKey(schedule.model_id));
}

async function report(tx: Tx, schedule: Schedule, model_name: string, lastAt: string | null): Promise<void> {
  if (!(await change(tx, schedule, { is_silent: true }))) return;
  const wait = counted(schedule.expect_rows_within_hours ?? 0, "hour");
  await recordIncident(tx, {
    model_name,
    key: silenceKey(schedule.model_id),
    kind: "silence",
    source: "schedule",
    severity: "high",
    description: `No rows have come for ${model_name} in ${wait}.${lastAt ? ` The last came at ${lastAt}.` : ""}`,
  });
}

/** Gives false if the schedule has been set anew since it was read. */
async function change(tx: Tx, { model_id, updated_at }: Schedule, fields: Partial<Schedule>): Promise<boolean> {
  const isSame = and(eq(schedules.model_id, model_id), eq(schedules.updated_at, updated_at));
  return (await tx.db.update(schedules).set(fields).where(isSame)).rowsAffected > 0;
}
