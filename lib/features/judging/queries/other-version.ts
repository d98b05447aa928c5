import { and, asc, desc, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import { LASTING } from "@/lib/core/triage/rules";
import { versionNamed } from "@/lib/core/versions/names";
import { servingVersionOf } from "@/lib/core/versions/stages";
import { describeModel, type Model } from "@/lib/features/models/queries/models";
import type { Reader } from "@/lib/platform/context";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";

/** The name that the newest checked rows bear, if it is not that of the version which should serve: it was deployed by hand. */
export async function findOtherVersion(
  ctx: Reader,
  model: Model,
  through = Number.MAX_SAFE_INTEGER,
): Promise<string | undefined> {
  if (!model.columns.version) return undefined;
  const listNames = async (order: SQL, limit: number): Promise<string[]> => {
    const served = eq(checks.champion_version, servingVersionOf(model) ?? 0);
    const found = await ctx.db
      .select({ name: sql<string | null>`${checkReports.report} ->> '$.versions.live'` })
      .from(checks)
      .innerJoin(checkReports, eq(checkReports.check_id, checks.id))
      .where(and(eq(checks.model_id, model.id), served, gt(checks.rows, 0), lte(checks.id, through)))
      .orderBy(order)
      .limit(limit);
    return found.flatMap(({ name }) => name ?? []);
  };
  const [logged] = await listNames(desc(checks.id), 1);
  if (logged === undefined) return undefined;
  const { versions } = await describeModel(ctx, model.name);
  const own = versions.filter(
    ({ version }) => version === model.champion_version || version === model.outgoing_version,
  );
  const isOwn = (name: string): boolean => own.some((each) => each === versionNamed(versions, name));
  if (isOwn(logged)) return undefined;
  // A version with no label may be logged under any name, unless its first rows bore its number.
  const isKnown = own.every(({ label }) => label !== null) || (await listNames(asc(checks.id), LASTING)).some(isOwn);
  return isKnown ? logged : undefined;
}
