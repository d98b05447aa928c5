import { eq, inArray } from "drizzle-orm";
import type { Span } from "@/lib/core/schedules/periods";
import { heedWindow } from "@/lib/features/intake/logged-version";
import { adoptReference } from "@/lib/features/intake/move-reference";
import {
  areUnchanged,
  areWaiting,
  countRows,
  isAmong,
  listFilesOfChecks,
  listRowFiles,
  newestLabelFile,
  type RowFile,
  spanOf,
} from "@/lib/features/intake/queries/files";
import { UNSAVED } from "@/lib/features/intake/queries/windows";
import { askForRescoring } from "@/lib/features/intake/rescoring";
import { type Examined, examine, type Outline } from "@/lib/features/judging/examine";
import { examineTraffic } from "@/lib/features/judging/examine-traffic";
import { type Check, findCheckOfPeriod, findLatestCheck, getCheck } from "@/lib/features/judging/queries/checks";
import { findCovering } from "@/lib/features/judging/queries/incidents";
import { awaitMaturity } from "@/lib/features/judging/score";
import { saveSummaries } from "@/lib/features/judging/summarise";
import { getModel, type Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { type Tx, write } from "@/lib/platform/db/write";
import { holdWindow } from "./hold-rows";
import { describeCause, investigate, reviewProblems, topicsOf } from "./review";

interface WaitingWindow {
  files: RowFile[];
  /** If this period has a check already, the rows are late. They join it, and it is worked out again. */
  period?: Span;
  /** A check whose rows were corrected, to be worked out again. */
  corrected?: Check;
  /** Newer windows follow at once. Problems open and close with it, and only what outlasts them all is investigated. */
  isBacklog?: boolean;
  /** Joins the commit that stores its check. */
  alongside?(tx: Tx): Promise<void>;
}

/**
 * Checks waiting files as one window. Nothing is stored until the end, so a crash leaves them waiting.
 * Gives null if meanwhile another check took some of them, or the champion, the reference or earlier rows changed.
 */
export async function checkWaiting(
  ctx: Context,
  model: Model,
  { files, period, corrected, isBacklog, alongside }: WaitingWindow,
): Promise<{ check: Check; thread_id: string | null } | null> {
  const ofPeriod = corrected ?? (period && (await findCheckOfPeriod(ctx, model, period)));
  const held = ofPeriod ? await listFilesOfChecks(ctx, model, [ofPeriod.id]) : [];
  // Once retention has taken a check's rows, its figures are all that is left, and late rows must not replace them.
  const earlier = ofPeriod?.rows && held.length === 0 ? undefined : ofPeriod;
  if (!earlier && (await heedWindow(ctx, model, files))) return null;
  const all = [...held, ...files];
  const labelsBefore = await newestLabelFile(ctx, model);
  const outline = outlineOf(ctx, model, all, period, earlier);
  const span = corrected && { window_start: corrected.window_start, window_end: corrected.window_end };
  const isOfCalls = model.kind === "traffic" && all.length > 0;
  const examined = await (isOfCalls ? examineTraffic : examine)(ctx, model, { ...outline, ...span }, all);
  const { status } = examined.report;
  const ids = files.map(({ id }) => id);

  return write(ctx, async (tx) => {
    if (!(await isUnchanged(tx, model, files)) || !(await areUnchanged(tx, held))) return null;
    const covering = isOfCalls ? [] : await findCovering(tx, model, files, examined.row);
    const check = await save(tx, examined);
    const { reference } = examined;
    if (reference)
      await adoptReference(tx, model, { ...reference, check_ids: [...(reference.check_ids ?? []), check.id] });
    await holdWindow(tx, check, covering);
    await saveSummaries(tx, model, examined.summarised, (id) => (id === UNSAVED ? check.id : id));
    await tx.db.update(rowFiles).set({ check_id: check.id }).where(inArray(rowFiles.id, ids));
    await tx.db.update(rowFiles).set({ is_corrected: false }).where(isAmong(held));
    await awaitMaturity(tx, model, check.matures_at);
    // A scoring that is under way has read the window without its late rows, and must not be stored over this one.
    const isStale = check.rescore_token > 0 || (await newestLabelFile(tx, model)) !== labelsBefore;
    if (isStale) await askForRescoring(tx, model, eq(checks.id, check.id));
    const action = earlier ? "check.amended" : "check.run";
    if (model.rework_from === null || !corrected)
      await audit(tx, action, model.name, { check_id: check.id, status, rows: check.rows });
    await alongside?.(tx);
    if (model.rework_from !== null) return { check, thread_id: null };
    if (isBacklog) return reviewProblems(tx, model).then(() => ({ check, thread_id: null }));
    const isNews = status !== earlier?.status && isAlarming(check);
    return { check, thread_id: await review(tx, model, { isNews, isLatest: !earlier }) };
  });
}

/** Treats the last window of a backlog as if it had come alone. Gives the thread id, if that opens an investigation. */
export async function endBacklog(tx: Tx, model: Model): Promise<string | null> {
  const check = await findLatestCheck(tx, model);
  return check ? review(tx, model, { isNews: isAlarming(check), isLatest: true }) : null;
}

function isAlarming({ status }: Check): boolean {
  return status === "broken" || status === "drifted";
}

/** A new window is investigated if it drifted or broke, or a problem is open. An amended one, if that is news. */
async function review(
  tx: Tx,
  model: Model,
  { isNews, isLatest }: { isNews: boolean; isLatest: boolean },
): Promise<string | null> {
  const reviewed = await reviewProblems(tx, model);
  if (!reviewed || !(isNews || reviewed.asked.length > 0 || (isLatest && reviewed.open.length > 0))) return null;
  return investigate(tx, model, topicsOf(reviewed), (topic) => ({
    kind: "check",
    summary: describeCause(reviewed, topic),
  }));
}

function outlineOf(ctx: Context, model: Model, files: RowFile[], period?: Span, earlier?: Check): Outline {
  const [window_start, window_end] = period
    ? [period.start, period.end].map((time) => new Date(time).toISOString())
    : [];
  return {
    id: earlier?.id,
    rows: countRows(files),
    ...(period ? { window_start, window_end } : spanOf(files)),
    champion_version: earlier?.champion_version ?? model.outgoing_version ?? model.champion_version,
    reference_id: earlier?.reference_id ?? model.reference_id,
    created_at: earlier?.created_at ?? ctx.clock().toISOString(),
  };
}

async function save({ db }: Tx, { row, report, performance, estimate, words }: Examined): Promise<Check> {
  const [check] = await db.insert(checks).values(row).onConflictDoUpdate({ target: checks.id, set: row }).returning();
  await db
    .insert(checkReports)
    .values({ check_id: check.id, report, performance, estimate, words })
    .onConflictDoUpdate({ target: checkReports.check_id, set: { report, performance, estimate, words } });
  return check;
}

async function isUnchanged(tx: Tx, before: Model, files: RowFile[]): Promise<boolean> {
  const model = await getModel(tx, before.name);
  return (
    (await areWaiting(tx, files)) &&
    model.revision === before.revision &&
    model.champion_version === before.champion_version &&
    model.outgoing_version === before.outgoing_version &&
    model.reference_id === before.reference_id
  );
}

/** Works out again each window in which rows were corrected. Gives the thread id, if that opens an investigation. */
export async function recheckCorrected(ctx: Context, name: string): Promise<string | null> {
  let thread_id: string | null = null;
  for (;;) {
    const model = await getModel(ctx, name);
    const [file] = await listRowFiles(ctx, model, "batch", eq(rowFiles.is_corrected, true));
    if (!file?.check_id) return thread_id;
    const corrected = await getCheck(ctx, model, file.check_id);
    thread_id = (await checkWaiting(ctx, model, { files: [], corrected }))?.thread_id ?? thread_id;
  }
}
