import { and, between, eq } from "drizzle-orm";
import type { Estimate, Performance } from "@/lib/core/metrics/performance";
import { segmentsOf } from "@/lib/core/models/user-rules";
import { carryLedgers, inheritanceOf } from "@/lib/core/triage/assess-parts";
import { type Inheritance, SUMMARIES_WITH_PARTS } from "@/lib/core/triage/parts";
import { LASTING } from "@/lib/core/triage/rules";
import type { Summary } from "@/lib/core/triage/summary";
import { chooseJudged } from "@/lib/core/triage/windows";
import { planEvidence } from "@/lib/features/intake/queries/plans";
import { listRecent, type StoredWindow } from "@/lib/features/intake/queries/windows";
import {
  expectedOf,
  findLiveVersion,
  findVersion,
  type Model,
  type Version,
} from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { versions } from "@/lib/platform/db/schema/models";
import { summaries } from "@/lib/platform/db/schema/problems";
import type { Tx } from "@/lib/platform/db/write";
import { dataPath } from "@/lib/platform/files";
import { listSummaries, recordOf } from "./queries/summaries";

/** New evidence about a champion, still to be stored. */
export interface Summarised {
  champion: Version;
  /** By the last of their windows. Null where a summary no longer stands. */
  changes: Map<number, Summary | null>;
  /** Where the champion had no expected level until now. */
  expected: Performance | null;
}

/** Summarises the windows whose labels or rows have changed, for the version that now serves. Stores nothing. */
export async function summariseChanged(
  ctx: Context,
  model: Model,
  changed: StoredWindow[],
): Promise<Summarised | null> {
  const [champion, { metric }] = [await findLiveVersion(ctx, model), model];
  if (!champion || !metric || !model.columns.label) return null;
  let known = await listSummaries(ctx, model, champion);
  const made: Summarised = { champion, changes: new Map(), expected: null };
  const served = champion.origin === "user" ? champion.serving_after_check : null;
  const isTest = ({ id }: StoredWindow): boolean => id > Math.max(champion.trained_through_check ?? 0, served ?? 0);
  const endOf = ({ id }: StoredWindow): number =>
    known.find(({ from_check_id, check_id }) => from_check_id <= id && id <= check_id)?.check_id ?? id;
  const ruled = (model.settings.rules ?? []).flatMap((rule) =>
    segmentsOf(rule, model.columns.segments ?? []).map((segment) => ({ metric: rule.metric, segment })),
  );

  for (const end of [...new Set(changed.filter(isTest).map(endOf))].sort((a, b) => a - b)) {
    const expected = made.expected ?? expectedOf(champion);
    const recent = await listRecent(ctx, model, end, { newer: changed });
    const earlier = known.filter(({ check_id }) => check_id < end);
    const terms = { metric, expected: expected?.metrics[metric] ?? null, period: recent.period };
    const judged = chooseJudged(recent.windows.filter(isTest), known, terms);
    const plan = judged.length > 0 ? await planEvidence(ctx, model, recent, judged, { withOwnRows: true }) : null;
    const parts = earlier.length > 0 ? (earlier.at(-1)?.parts ?? known.at(-1)?.parts ?? []) : [];
    const [record, edge] = [recordOf(model, champion, known), known.at(-SUMMARIES_WITH_PARTS)];
    const result =
      plan &&
      (await ctx.compute("summariseWindows", {
        plan: { ...plan, champion: { ...plan.champion, expected } },
        judged,
        earlier: record && edge && edge.check_id < end ? carryLedgers(record, parts, edge) : parts,
        inherited: earlier.length === 0 ? await findInheritance(ctx, model, champion) : undefined,
        ruled,
        is_reference_fair: champion.replaced_version === null && champion.performance !== null,
        gate: model.settings.gate,
        previous: earlier.at(-1)?.metric ?? null,
        predecessor: earlier.length < LASTING ? await findPredecessor(ctx, model, champion) : null,
      }));
    if (!result && !known.some(({ check_id }) => check_id === end)) continue;
    made.changes.set(end, result?.summary ?? null);
    made.expected ??= result?.expected ?? null;
    const stored = result ? [{ ...result.summary, is_held: judged[0].is_held }] : [];
    known = [...earlier, ...stored, ...known.filter(({ check_id }) => check_id > end)];
  }
  return made;
}

async function findInheritance(ctx: Context, model: Model, champion: Version): Promise<Inheritance | undefined> {
  const predecessor = await findVersion(ctx, model, champion.replaced_version);
  const record = predecessor && recordOf(model, predecessor, await listSummaries(ctx, model, predecessor));
  return record ? inheritanceOf(record) : undefined;
}

async function findPredecessor(ctx: Context, model: Model, champion: Version): Promise<string | Estimate | null> {
  const predecessor = await findVersion(ctx, model, champion.replaced_version);
  if (predecessor?.origin === "built_in" && predecessor.artifact) return dataPath(ctx, predecessor.artifact);
  return predecessor ? ((await listSummaries(ctx, model, predecessor)).at(-1)?.metric ?? null) : null;
}

/** `idOf` gives the id under which a window has since been stored. */
export async function saveSummaries(
  tx: Tx,
  model: Model,
  made: Summarised | null,
  idOf = (id: number): number => id,
): Promise<void> {
  const live = await findLiveVersion(tx, model);
  if (!made || live?.id !== made.champion.id) return;
  for (const [end, summary] of made.changes) {
    const [from_check_id, check_id] = [idOf(summary?.from_check_id ?? end), idOf(end)];
    // Another scoring may have summarised some of the same windows meanwhile.
    await tx.db
      .delete(summaries)
      .where(and(eq(summaries.model_id, model.id), between(summaries.check_id, from_check_id, check_id)));
    if (!summary) continue;
    const { parts, ...body } = { ...summary, from_check_id, check_id };
    await tx.db
      .insert(summaries)
      .values({ check_id, model_id: model.id, champion_version: live.version, body, parts, created_at: tx.now });
  }
  const level = model.metric && made.expected?.metrics[model.metric];
  if (!level || (model.metric && expectedOf(live)?.metrics[model.metric])) return;
  await tx.db.update(versions).set({ accepted_performance: made.expected }).where(eq(versions.id, live.id));
  await audit(tx, "version.expected_level_set", model.name, {
    version: live.version,
    [String(model.metric)]: level.value,
  });
}
