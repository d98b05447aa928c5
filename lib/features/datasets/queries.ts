import { and, desc, eq, gt, gte, inArray, isNull, lte, max, type SQL } from "drizzle-orm";
import { DriftpenError } from "@/lib/core/errors";
import { nonFeatures } from "@/lib/core/models/column-roles";
import type { Window } from "@/lib/core/triage/history";
import { namesOfOthers } from "@/lib/core/versions/names";
import { describeModel, findLiveVersion, type Model } from "@/lib/features/models/queries";
import type { ReadContext, Reader } from "@/lib/platform/context";
import { checks } from "@/lib/platform/db/schema/checks";
import { references, rowFiles } from "@/lib/platform/db/schema/datasets";
import { dataPath } from "@/lib/platform/files";
import type { HistoryPlan, PlannedRows, RowsPlan } from "@/lib/platform/rows/plan";

export type RowFile = typeof rowFiles.$inferSelect;
export type Reference = typeof references.$inferSelect;

export interface StoredWindow extends Pick<Window, "id" | "state"> {
  files: RowFile[];
}

/** How much is read into memory. A window over its share is sampled, and the oldest windows are left out. */
const BUDGETS = {
  evidence: { rows: 300_000, cells: 8_000_000, window_share: 1 / 3 },
  training: { rows: 2_000_000, cells: 100_000_000, window_share: 1 },
};
export type Purpose = keyof typeof BUDGETS;

const MOST_WINDOWS = 400;

export function listRowFiles({ db }: Reader, model: Model, kind: RowFile["kind"], filter?: SQL): Promise<RowFile[]> {
  return db
    .select()
    .from(rowFiles)
    .where(and(eq(rowFiles.model_id, model.id), eq(rowFiles.kind, kind), filter))
    .orderBy(rowFiles.id);
}

export function listUncheckedFiles(ctx: Reader, model: Model): Promise<RowFile[]> {
  return listRowFiles(ctx, model, "batch", isNull(rowFiles.check_id));
}

export function listFilesOfChecks(ctx: Reader, model: Model, checkIds: number[]): Promise<RowFile[]> {
  return listRowFiles(ctx, model, "batch", inArray(rowFiles.check_id, checkIds));
}

export async function getReference({ db }: Reader, model: Model): Promise<Reference> {
  const { reference_id: id, name } = model;
  const reference = id !== null && (await db.select().from(references).where(eq(references.id, id)).get());
  if (!reference) throw new DriftpenError("conflict", `"${name}" has no reference yet. Upload that first.`);
  return reference;
}

/** The model's rows up to and with one check. Null when it has no champion to judge. */
export async function planHistory(
  ctx: ReadContext,
  model: Model,
  checkId: number,
  purpose: Purpose = "evidence",
): Promise<HistoryPlan | null> {
  return planWindows(ctx, model, await listWindows(ctx, model, checkId), purpose);
}

/** The newest checked windows up to and with one check, oldest first. */
export async function listWindows(ctx: Reader, model: Model, checkId: number): Promise<StoredWindow[]> {
  const newest = await ctx.db
    .select({ id: checks.id, status: checks.status, matures_at: checks.matures_at })
    .from(checks)
    .where(and(eq(checks.model_id, model.id), lte(checks.id, checkId), gt(checks.rows, 0)))
    .orderBy(desc(checks.id))
    .limit(MOST_WINDOWS);
  const windows = new Map(
    newest
      .reverse()
      .map((check): [number | null, StoredWindow] => [check.id, { id: check.id, state: stateOf(check), files: [] }]),
  );
  const checked = and(gte(rowFiles.check_id, newest[0]?.id ?? checkId), lte(rowFiles.check_id, checkId));
  for (const file of await listRowFiles(ctx, model, "batch", checked)) windows.get(file.check_id)?.files.push(file);
  return [...windows.values()].filter(({ files }) => files.length > 0);
}

export function stateOf({ status, matures_at }: { status: string; matures_at: string | null }): Window["state"] {
  if (status === "broken") return "broken";
  return matures_at === null ? "mature" : "provisional";
}

export async function planWindows(
  ctx: ReadContext,
  model: Model,
  windows: StoredWindow[],
  purpose: Purpose,
): Promise<HistoryPlan | null> {
  const { target, metric } = model;
  const champion = await findLiveVersion(ctx, model);
  if (!champion || !target || !metric) return null;
  const { origin, artifact, performance, trained_through_check, serving_after_check } = champion;
  const reference = await listRowFiles(ctx, model, "reference");
  return {
    ...planRows(ctx, model, { reference, windows, labels: await listRowFiles(ctx, model, "labels") }, purpose),
    other_versions: namesOfOthers((await describeModel(ctx, model.name)).versions, champion.version),
    target,
    metric,
    champion: {
      origin,
      trained_through_check,
      serving_after_check,
      inherited_rows: champion.inherited_rows,
      bar: champion.accepted_performance ?? performance,
      artifact: origin === "built_in" && artifact ? dataPath(ctx, artifact) : null,
    },
  };
}

type SizedFile = Pick<RowFile, "path" | "rows">;

export function planRows(
  ctx: ReadContext,
  model: Model,
  stored: { reference: SizedFile[]; windows: StoredWindow[]; labels: SizedFile[] },
  purpose: Purpose,
): RowsPlan {
  const others = new Set(nonFeatures(model.columns));
  const features = (model.schema ?? []).filter(({ name }) => !others.has(name));
  const budget = BUDGETS[purpose];
  const mostRows = Math.min(budget.rows, budget.cells / (features.length + 1));
  const plan = (files: SizedFile[]): PlannedRows => ({
    paths: files.map(({ path }) => dataPath(ctx, path)),
    stride: Math.max(1, Math.ceil(countRows(files) / (mostRows * budget.window_share))),
  });

  const windows: RowsPlan["windows"] = [];
  let room = mostRows;
  for (const { id, state, files } of stored.windows.toReversed()) {
    const planned = plan(files);
    room -= countRows(files) / planned.stride;
    if (room < 0 && windows.length > 0) break;
    windows.unshift({ id, state, ...planned });
  }
  return {
    task: model.task ?? "classification",
    roles: model.columns,
    features,
    reference: plan(stored.reference),
    windows,
    label_paths: plan(stored.labels).paths,
    missing_label: model.settings.missing_label ?? null,
  };
}

export function countRows(files: { rows: number }[]): number {
  return files.reduce((sum, file) => sum + file.rows, 0);
}

/** Changes whenever labels arrive. */
export async function newestLabelFile({ db }: Reader, model: Model): Promise<number | null> {
  const ofModel = and(eq(rowFiles.model_id, model.id), eq(rowFiles.kind, "labels"));
  const [{ id }] = await db
    .select({ id: max(rowFiles.id) })
    .from(rowFiles)
    .where(ofModel);
  return id;
}
