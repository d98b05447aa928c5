import { and, eq, inArray, isNull } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import type { CheckReport } from "@/lib/core/checks/report";
import { askForRescoring } from "@/lib/features/datasets/add-labels";
import {
  countRows,
  getReference,
  listRowFiles,
  listUncheckedFiles,
  listWindows,
  planWindows,
  type RowFile,
  stateOf,
} from "@/lib/features/datasets/queries";
import { checkSettingsOf } from "@/lib/features/datasets/reading";
import { getTabularModel, pathsOf } from "@/lib/features/datasets/store";
import { openInvestigation } from "@/lib/features/investigations/open";
import { getModel, type Model } from "@/lib/features/models/queries";
import { checkLlm } from "@/lib/features/probes/check";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { type Tx, write } from "@/lib/platform/db/write";
import { dataPath } from "@/lib/platform/files";
import type { Check } from "./queries";
import { rescoreWindows } from "./rescore";
import { awaitMaturity, type Scoring, scoreFiles } from "./score";

export interface CheckOutcome {
  /** Null when no row was waiting. */
  check: Check | null;
  thread_id: string | null;
}

interface Examined {
  row: typeof checks.$inferInsert;
  report: CheckReport;
  performance: Scoring["performance"];
  cause: string | null;
}

/** The id of a window that has none yet. It is later than any. */
const UNSAVED = Number.MAX_SAFE_INTEGER;

/** Checks the rows since the last check, and opens an investigation if there is cause. */
export async function runCheck(ctx: Context, name: string): Promise<CheckOutcome> {
  permit(ctx, "ingest");
  if ((await getModel(ctx, name)).kind === "llm") return checkLlm(ctx, name);
  for (;;) {
    const model = await getTabularModel(ctx, name);
    await getReference(ctx, model);
    const files = await listUncheckedFiles(ctx, model);
    const openedByLabels = await rescoreWindows(ctx, { model_name: name });
    if (files.length === 0) return { check: null, thread_id: openedByLabels };
    const outcome = await checkFiles(ctx, model, files);
    if (outcome) return outcome;
  }
}

/**
 * Checks these files as one window. Nothing is stored until the end, so a crash leaves them waiting.
 * Gives null if meanwhile another check took some of them, or the champion or the reference changed.
 */
export async function checkFiles(ctx: Context, model: Model, files: RowFile[]): Promise<CheckOutcome | null> {
  const labelsBefore = await listRowFiles(ctx, model, "labels");
  const { row, report, performance, cause } = await examine(ctx, model, files);
  const ids = files.map(({ id }) => id);

  return write(ctx, async (tx) => {
    if (!(await isUnchanged(tx, model, ids))) return null;
    const [check] = await tx.db.insert(checks).values(row).returning();
    await tx.db.insert(checkReports).values({ check_id: check.id, report, performance });
    await tx.db.update(rowFiles).set({ check_id: check.id }).where(inArray(rowFiles.id, ids));
    await awaitMaturity(tx, model, check.matures_at);
    const labelsNow = await listRowFiles(tx, model, "labels");
    if (labelsNow.at(-1)?.id !== labelsBefore.at(-1)?.id) await askForRescoring(tx, model, [check.id]);
    await audit(tx, "check.run", model.name, { check_id: check.id, status: check.status, rows: check.rows });
    return { check, thread_id: cause && (await openInvestigation(tx, model, { kind: "check", summary: cause })) };
  });
}

async function examine(ctx: Context, model: Model, files: RowFile[]): Promise<Examined> {
  const reference = await getReference(ctx, model);
  const times = files.flatMap((file) => [file.first_time ?? file.created_at, file.last_time ?? file.created_at]).sort();
  const span = {
    rows: countRows(files),
    window_start: times[0],
    window_end: times[times.length - 1],
    champion_version: model.outgoing_version ?? model.champion_version,
    created_at: ctx.clock().toISOString(),
  };
  const window = {
    prepared: dataPath(ctx, reference.path),
    paths: pathsOf(ctx, files),
    settings: checkSettingsOf(model),
  };
  const [report, { figures, performance }] = await Promise.all([
    ctx.compute("checkWindow", window),
    scoreFiles(ctx, model, span, files),
  ]);

  const state = stateOf({ status: report.status, matures_at: figures.matures_at });
  const windows = [...(await listWindows(ctx, model, UNSAVED)), { id: UNSAVED, state, files }];
  const plan = await planWindows(ctx, model, windows, "evidence");
  const { cause, estimated_metric } = await ctx.compute("weighWindow", { plan, report });
  const row = {
    ...span,
    ...figures,
    ...summarise(report),
    estimated_metric,
    model_id: model.id,
    reference_id: reference.id,
  };
  return { row, report, performance, cause };
}

function summarise({ status, columns }: CheckReport): Pick<Check, "status" | "drift" | "drifted_columns"> {
  const judged = columns.filter((column) => column.status === "stable" || column.status === "drifted");
  return {
    status,
    drift: judged.length > 0 ? Math.max(...judged.map(({ psi }) => psi ?? 0)) : null,
    drifted_columns: judged.filter((column) => column.status === "drifted").length,
  };
}

async function isUnchanged(tx: Tx, before: Model, fileIds: number[]): Promise<boolean> {
  const model = await getModel(tx, before.name);
  const waiting = await tx.db.$count(
    rowFiles,
    and(inArray(rowFiles.id, fileIds), isNull(rowFiles.check_id), eq(rowFiles.model_id, model.id)),
  );
  return (
    waiting === fileIds.length &&
    model.champion_version === before.champion_version &&
    model.reference_id === before.reference_id
  );
}
