import { and, eq, lte } from "drizzle-orm";
import { nextRun } from "@/lib/core/schedules/schedule";
import type { Context } from "@/lib/platform/context";
import { models } from "@/lib/platform/db/schema/models";
import { schedules } from "@/lib/platform/db/schema/schedules";
import { write } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";

/** Enqueues each check that is due. The next run is counted from now, so that downtime is caught up once. */
export async function startDueChecks(ctx: Context): Promise<void> {
  const due = await ctx.db
    .select({ schedule: schedules, model_name: models.name, kind: models.kind, state: models.state })
    .from(schedules)
    .innerJoin(models, eq(models.id, schedules.model_id))
    .where(lte(schedules.next_run_at, ctx.clock().toISOString()));

  for (const { schedule, model_name, kind, state } of due) {
    const next_run_at = nextRun(schedule, ctx.clock()).toISOString();
    const isActive = state === "active";
    await write(ctx, async (tx) => {
      const { rowsAffected } = await tx.db
        .update(schedules)
        .set({ next_run_at, last_run_at: isActive ? tx.now : schedule.last_run_at })
        .where(and(eq(schedules.model_id, schedule.model_id), eq(schedules.next_run_at, schedule.next_run_at)));
      if (rowsAffected === 0 || !isActive) return;
      const key = `check:${schedule.model_id}`;
      await enqueueJob(tx, kind === "llm" ? "check_llm" : "check", { model_name }, { model_name, key, queue: key });
    });
  }
}
