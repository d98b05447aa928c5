import { sum } from "d3-array";
import { segmentsNamed } from "@/lib/core/models/user-rules";
import { spoiltIn } from "@/lib/core/triage/trust";
import { chooseReading, isJudgeable, isTrainable, type WindowFacts } from "@/lib/core/triage/windows";
import { namesOf } from "@/lib/core/versions/names";
import {
  describeModel,
  expectedOf,
  findLiveVersion,
  type Model,
  type Version,
} from "@/lib/features/models/queries/models";
import type { ReadContext } from "@/lib/platform/context";
import { dataPath } from "@/lib/platform/files";
import type { HistoryPlan, PlannedRows, PlannedWindow, RowsPlan } from "@/lib/rows/plan";
import { featuresOf, unusedBy } from "./columns";
import { countRows, listFilesOfChecks, listLabelFiles, listRowFiles, type RowFile } from "./files";
import { findLastLabelled, findNextCheck, listRecent, type Recent, type StoredWindow } from "./windows";

/** How much is read into memory. More is sampled. */
const BUDGETS = {
  /** For each period that a standby learns from. */
  standby: { rows: 32_000, cells: 1_000_000 },
  judged: { rows: 100_000, cells: 3_000_000 },
  training: { rows: 2_000_000, cells: 100_000_000 },
};

type SizedFile = Pick<RowFile, "path" | "rows">;

interface Part extends Omit<PlannedWindow, "paths"> {
  files: RowFile[];
}

function mostRows(model: Model, budget: keyof typeof BUDGETS): number {
  const { rows, cells } = BUDGETS[budget];
  return Math.min(rows, cells / (featuresOf(model).length + 1));
}

function strideOf(model: Model, budget: keyof typeof BUDGETS, rows: number): number {
  return Math.max(1, Math.ceil(rows / mostRows(model, budget)));
}

/** One window's rows and all the labels that it has, to be scored. Null when the model has no champion. */
export function planWindow(
  ctx: ReadContext,
  model: Model,
  files: RowFile[],
  is_final: boolean,
): Promise<HistoryPlan | null> {
  const stride = strideOf(model, "training", countRows(files));
  const part = { id: 0, files, stride, faulty: [], has_labels: true, is_final };
  return planHistory(ctx, model, { files: [], stride: 1 }, [part], countRows(files));
}

/** The judged windows, and as many rows before them as a standby learns from. */
export async function planEvidence(
  ctx: ReadContext,
  model: Model,
  { windows, period }: Recent,
  judged: WindowFacts[],
  { withOwnRows = false } = {},
): Promise<HistoryPlan | null> {
  const champion = await findLiveVersion(ctx, model);
  const mayNeedTwin = champion?.origin === "user" || champion?.replaced_version === null || judged[0].faulty.length > 0;
  const ownThrough = champion && withOwnRows && mayNeedTwin ? (ownThroughOf(champion) ?? 0) : null;
  const own = ownThrough ? (await listRecent(ctx, model, Math.min(ownThrough, windows[0].id - 1))).windows : [];
  const reading = chooseReading([...own, ...windows], judged, period, ownThrough);
  const sampled = (rows: number): number => strideOf(model, "standby", Math.max(period, rows));
  const ofJudged = strideOf(
    model,
    "judged",
    sum(judged, ({ rows }) => rows),
  );
  const parts = await withFiles(ctx, model, reading.windows, (window) => ({
    stride: judged.includes(window) ? ofJudged : sampled(window.rows),
    has_labels: isJudgeable(window),
  }));
  const reference = reading.reference ? await listRowFiles(ctx, model, "reference") : [];
  return planHistory(ctx, model, { files: reference, stride: sampled(countRows(reference)) }, parts, period);
}

/** A version that was trained elsewhere is taken to have seen the rows before it served. */
function ownThroughOf({ trained_through_check, replaced_version, serving_after_check }: Version): number | null {
  return trained_through_check ?? (replaced_version === null ? null : serving_after_check);
}

/** All the trusted rows up to one check that fit in memory. The oldest windows are the first to be left out. */
export async function planTraining(ctx: ReadContext, model: Model, checkId: number): Promise<HistoryPlan | null> {
  const { windows, period } = await listRecent(ctx, model, await findLastLabelled(ctx, model, checkId), { all: true });
  const stride = (rows: number): number => strideOf(model, "training", rows);
  const kept: StoredWindow[] = [];
  let room = mostRows(model, "training");
  for (const window of windows.filter(isTrainable).reverse()) {
    room -= window.rows / stride(window.rows);
    if (room < 0 && kept.length > 0) break;
    kept.unshift(window);
  }
  const parts = await withFiles(ctx, model, kept, (window) => ({
    stride: stride(window.rows),
    has_labels: true,
  }));
  const reference = await listRowFiles(ctx, model, "reference");
  return planHistory(ctx, model, { files: reference, stride: stride(countRows(reference)) }, parts, period);
}

/** Leaves out the windows whose rows retention has taken. */
async function withFiles<Window extends StoredWindow>(
  ctx: ReadContext,
  model: Model,
  windows: Window[],
  termsOf: (window: Window) => Pick<Part, "stride" | "has_labels">,
): Promise<Part[]> {
  const stored = await listFilesOfChecks(
    ctx,
    model,
    windows.map(({ id }) => id),
  );
  return windows.flatMap((window) => {
    const { id, began_at, is_final, files = stored.filter(({ check_id }) => check_id === id) } = window;
    return files.length > 0 ? { id, faulty: spoiltIn(window), began_at, is_final, files, ...termsOf(window) } : [];
  });
}

async function planHistory(
  ctx: ReadContext,
  model: Model,
  reference: { files: SizedFile[]; stride: number },
  parts: Part[],
  period: number,
): Promise<HistoryPlan | null> {
  const { target, metric } = model;
  const champion = await findLiveVersion(ctx, model);
  if (!champion || !target || !metric || reference.files.length + parts.length === 0) return null;
  const { origin, artifact, serving_after_check, inherited_rows } = champion;
  const threshold = champion.threshold ?? model.settings.threshold;
  const isDecided = threshold !== undefined || model.columns.prediction !== undefined;
  const unused = new Set(unusedBy(model, champion));
  const labels = await listLabelFiles(
    ctx,
    model,
    parts.flatMap(({ files }) => files),
  );
  return {
    ...planReference(ctx, model, reference.files, reference.stride),
    windows: parts.map(({ files, ...part }) => ({ ...part, paths: pathsIn(ctx, files) })),
    features: featuresOf(model).filter(({ name }) => !unused.has(name)),
    label_paths: pathsIn(ctx, labels),
    labels_lack_times: labels.some(({ kind }) => kind === "unfiled_labels"),
    ...(await planNaming(ctx, model, champion.version)),
    threshold,
    target: target.task === "classification" && isDecided ? { ...target, lacks_threshold: undefined } : target,
    metric,
    period,
    champion: {
      origin,
      trained_through_check: origin === "user" ? ownThroughOf(champion) : champion.trained_through_check,
      training_rows: (origin === "user" && champion.training_rows) || undefined,
      serving_after_check,
      first_served_check: inherited_rows > 0 ? await findNextCheck(ctx, model, serving_after_check) : null,
      inherited_rows,
      expected: expectedOf(champion),
      artifact: origin === "built_in" && artifact ? dataPath(ctx, artifact) : null,
    },
  };
}

/** How the rows of one version are told from the others'. A rule's column is read as a segment's is. */
export async function planNaming(
  ctx: ReadContext,
  model: Model,
  own: number | null,
): Promise<Pick<RowsPlan, "roles" | "own_versions" | "other_versions">> {
  const versions = model.columns.version ? (await describeModel(ctx, model.name)).versions : [];
  const { segments = [] } = model.columns;
  const ruled = segmentsNamed(model).map(({ column }) => column);
  return {
    roles: {
      ...model.columns,
      segments: [...new Set([...segments, ...ruled])],
    },
    own_versions: namesOf(versions, ({ version }) => version === own),
    other_versions: namesOf(versions, ({ version }) => version !== own),
  };
}

export function planReference(
  ctx: ReadContext,
  model: Model,
  files: SizedFile[],
  stride = strideOf(model, "training", countRows(files)),
): RowsPlan {
  const reference: PlannedRows = { paths: pathsIn(ctx, files), stride };
  return {
    task: model.task ?? "classification",
    roles: model.columns,
    features: featuresOf(model),
    reference,
    windows: [],
    label_paths: [],
    missing_label: model.settings.missing_label ?? null,
    threshold: model.settings.threshold,
    now: ctx.clock().toISOString(),
  };
}

function pathsIn(ctx: ReadContext, files: SizedFile[]): string[] {
  return files.map(({ path }) => dataPath(ctx, path));
}
