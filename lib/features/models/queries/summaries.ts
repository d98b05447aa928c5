import { and, eq, getTableColumns, inArray, isNull, ne, sql } from "drizzle-orm";
import { CONDITIONS, type Condition, conditionOf } from "@/lib/core/models/condition";
import type { Model } from "@/lib/features/models/queries";
import type { Check } from "@/lib/features/monitors/queries";
import type { ReadContext } from "@/lib/platform/context";
import { checks } from "@/lib/platform/db/schema/checks";
import { incidents } from "@/lib/platform/db/schema/incidents";
import { approvals, investigations } from "@/lib/platform/db/schema/investigations";
import { models } from "@/lib/platform/db/schema/models";

export const TREND_LENGTH = 24;

export interface ModelSummary {
  model: Model;
  condition: Condition;
  /** The recent ones, oldest first. */
  checks: Check[];
}

/** How each model stands. It takes four queries, however many models and checks there are. */
export async function summariseModels({ db, clock }: ReadContext, chosen: Model[]): Promise<ModelSummary[]> {
  const isChosen = sql`${models.id} in (select value from json_each(${JSON.stringify(chosen.map(({ id }) => id))}))`;
  const newest = (table: typeof checks | typeof investigations, count: number, which = sql`true`) =>
    inArray(
      table.id,
      sql`(select id from ${table} own where own.model_id = ${models.id} and ${which} order by id desc limit ${count})`,
    );

  // A retrain that someone asked for is no finding, so once it is over it must not read as harm.
  const saysSomething = sql`(own.cause ->> 'kind' <> 'request' or own.finished_at is null)`;

  const recentChecks = await db
    .select(getTableColumns(checks))
    .from(models)
    .innerJoin(checks, newest(checks, TREND_LENGTH))
    .where(isChosen)
    .orderBy(checks.id);
  const lastRuns = await db
    .select({ ...getTableColumns(investigations), approval: approvals.status })
    .from(models)
    .innerJoin(investigations, newest(investigations, 1, saysSomething))
    .leftJoin(approvals, eq(approvals.thread_id, investigations.thread_id))
    .where(isChosen);
  const asking = await db.select({ id: approvals.model_id }).from(approvals).where(eq(approvals.status, "pending"));
  const silent = await db
    .select({ name: incidents.model_name })
    .from(incidents)
    .where(and(inArray(incidents.kind, ["silence", "source"]), isNull(incidents.resolved_at)));

  const checksOf = new Map(chosen.map(({ id }) => [id, [] as Check[]]));
  for (const check of recentChecks) checksOf.get(check.model_id)?.push(check);
  const runOf = new Map(lastRuns.map((run) => [run.model_id, run]));

  return chosen.map((model) => {
    const facts = {
      model,
      checks: checksOf.get(model.id) ?? [],
      run: runOf.get(model.id) ?? null,
      awaits_approval: asking.some(({ id }) => id === model.id),
      silent: silent.some(({ name }) => name === model.name),
    };
    return { model, checks: facts.checks, condition: conditionOf(facts, clock()) };
  });
}

/** Every model that is not archived, the most pressing first. */
export async function summariseFleet(ctx: ReadContext): Promise<ModelSummary[]> {
  const all = await ctx.db.select().from(models).where(ne(models.state, "archived")).orderBy(models.name);
  const summaries = await summariseModels(ctx, all);
  return summaries.sort((a, b) => CONDITIONS.indexOf(a.condition) - CONDITIONS.indexOf(b.condition));
}
