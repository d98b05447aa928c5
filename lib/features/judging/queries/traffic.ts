import { and, desc, eq, isNotNull, lte, sql } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import type { Watched } from "@/lib/core/traffic/parts";
import type { TrafficWords } from "@/lib/core/traffic/report";
import type { Sighted } from "@/lib/core/traffic/signal";
import { SUMMARIES_WITH_PARTS } from "@/lib/core/triage/parts";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context, Reader } from "@/lib/platform/context";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { type Check, getCheck } from "./checks";

const MOST_SIGHTED = 200;

export function watchedIn({ columns, settings }: Model): Watched {
  return { segments: columns.segments, rules: settings.rules };
}

/** The checks against the reference in force, up to this one, oldest first. Only the newest come with their segments. */
export async function listSighted({ db }: Reader, model: Model, through: Pick<Check, "id">): Promise<Sighted[]> {
  const whole = sql`${checkReports.report} -> 'traffic'`;
  const isRecent = sql`row_number() over (order by ${checks.id} desc) <= ${SUMMARIES_WITH_PARTS}`;
  const traffic = sql<string>`iif(${isRecent}, ${whole}, json_remove(${whole}, '$.segments'))`;
  const isCurrent = and(eq(checks.model_id, model.id), eq(checks.reference_id, model.reference_id ?? 0));
  const found = await db
    .select({ check_id: checks.id, window_start: checks.window_start, traffic })
    .from(checks)
    .innerJoin(checkReports, eq(checkReports.check_id, checks.id))
    .where(and(isCurrent, lte(checks.id, through.id), isNotNull(whole)))
    .orderBy(desc(checks.id))
    .limit(MOST_SIGHTED);
  return found.reverse().map((each) => ({ ...each, traffic: JSON.parse(each.traffic) }));
}

/** The only reader of users' words. The agent has no actor, and so cannot call it. */
export async function readWords(ctx: Context, model: Model, checkId: number): Promise<TrafficWords | null> {
  permit(ctx, "read");
  const { id } = await getCheck(ctx, model, checkId);
  const { words, check_id } = checkReports;
  return (await ctx.db.select({ words }).from(checkReports).where(eq(check_id, id)).get())?.words ?? null;
}
