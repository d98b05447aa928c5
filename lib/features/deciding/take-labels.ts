import { and, eq, getTableColumns, gt, lte, or, sql } from "drizzle-orm";
import { listFilesOfChecks } from "@/lib/features/intake/queries/files";
import { windowOf } from "@/lib/features/intake/queries/windows";
import { askForRescoring, HAS_ROWS } from "@/lib/features/intake/rescoring";
import { type Check, getCheckReport } from "@/lib/features/judging/queries/checks";
import { awaitMaturity, type Scoring, scoreFiles, unlessLabelsAreBroken } from "@/lib/features/judging/score";
import { saveSummaries, summariseChanged } from "@/lib/features/judging/summarise";
import { findModel, getModel, type Model } from "@/lib/features/models/queries/models";
import type { Context, Reader } from "@/lib/platform/context";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { heldWindows } from "@/lib/platform/db/schema/problems";
import { type Tx, write } from "@/lib/platform/db/write";
import { inTurn } from "@/lib/platform/turns";
import { type Investigation, listInvestigations } from "./queries/investigations";
import { describeCause, investigate, reviewProblems, topicsOf } from "./review";
import { reworkHistory } from "./rework";
import { checkWaiting, recheckCorrected } from "./take-check";

interface Rescored extends Scoring {
  check: Check & { is_held: boolean };
}

const RUNS_MEANWHILE = 10;

/** As `rescoreWindows`. A check that follows labels waits for their job, where it would otherwise do all of its work again. */
export async function rescoreInTurn(...[ctx, job, attempt]: Parameters<typeof rescoreWindows>): Promise<string | null> {
  const began = ctx.clock().toISOString();
  const thread_id = await inTurn(`rescore:${ctx.dataDir}:${job.model_name}`, () => rescoreWindows(ctx, job, attempt));
  // Feedback and corrections have their window checked again.
  return thread_id ?? findOpened(ctx, job.model_name, began, ["labels", "check"]);
}

/**
 * Scores again each window that has new labels or whose labels are due. Labels alone can show harm, so this may open an
 * investigation, and then gives its thread id. A check and a job may both be at it, in two processes: the first to
 * commit opens the run, and the other gives the same one.
 */
export async function rescoreWindows(
  ctx: Context,
  { model_name }: { model_name: string },
  attempt?: { stopping: AbortSignal },
): Promise<string | null> {
  if (!(await findModel(ctx, model_name))) return null;
  const began = ctx.clock().toISOString();
  const reworked = await reworkHistory(ctx, { model_name }, attempt);
  const corrected = (await recheckCorrected(ctx, model_name)) ?? reworked;
  const model = await getModel(ctx, model_name);
  if (model.kind === "traffic") return (await takeFeedback(ctx, model)) ?? corrected;
  const rescored = await scoreDue(ctx, model, began);
  if (rescored.length === 0) return corrected;
  const windows = rescored.map(({ check, figures, is_urgent }) => ({
    ...windowOf(model, { ...check, ...figures }, check.is_held),
    is_urgent,
  }));
  const summarised = await summariseChanged(ctx, model, windows);

  const thread_id = await write(ctx, async (tx) => {
    const saved: Rescored[] = [];
    for (const window of rescored) if (await save(tx, model, window)) saved.push(window);
    const overtaken = rescored.filter((window) => !saved.includes(window)).map(({ check }) => check.id);
    for (const [end, summary] of summarised?.changes ?? []) {
      if (overtaken.some((id) => (summary?.from_check_id ?? end) <= id && id <= end)) summarised?.changes.delete(end);
    }
    await saveSummaries(tx, await getModel(tx, model_name), summarised);
    const opened = await review(tx, model, saved.some(isNews) && overtaken.length === 0);
    return opened ?? (overtaken.length > 0 ? findOpened(tx, model_name, began, ["labels"]) : null);
  });
  return thread_id ?? corrected;
}

/** Feedback is one measure among a window's others, so the window is examined again. */
async function takeFeedback(ctx: Context, model: Model): Promise<string | null> {
  const isDue = and(eq(checks.model_id, model.id), gt(checks.rescore_token, 0), HAS_ROWS);
  let thread_id: string | null = null;
  for (const corrected of await ctx.db.select().from(checks).where(isDue).orderBy(checks.id)) {
    const outcome = await checkWaiting(ctx, await getModel(ctx, model.name), { files: [], corrected });
    if (!outcome) await write(ctx, (tx) => askForRescoring(tx, model, eq(checks.id, corrected.id)));
    thread_id = outcome?.thread_id ?? thread_id;
  }
  return thread_id;
}

async function scoreDue(ctx: Context, model: Model, now: string): Promise<Rescored[]> {
  const is_held = sql`exists (select 1 from ${heldWindows} where check_id = checks.id)`.mapWith(Boolean);
  const due = await ctx.db
    .select({ ...getTableColumns(checks), is_held })
    .from(checks)
    .where(and(eq(checks.model_id, model.id), or(gt(checks.rescore_token, 0), lte(checks.matures_at, now))));
  const rescored: Rescored[] = [];
  for (const check of due) {
    const files = await listFilesOfChecks(ctx, model, [check.id]);
    const scoring = await (files.length > 0 ? scoreFiles(ctx, model, check, files) : asItStands(ctx, check));
    rescored.push({ check, ...unlessLabelsAreBroken(scoring, model, check.faults) });
  }
  return rescored;
}

async function review(tx: Tx, model: Model, hasNews: boolean): Promise<string | null> {
  const reviewed = await reviewProblems(tx, model);
  // The job that is going through its history investigates what is open at the end.
  if (!reviewed || (await getModel(tx, model.name)).progress) return null;
  const topics = topicsOf(reviewed).filter((topic) => reviewed.asked.includes(topic) || (hasNews && topic === "model"));
  if (topics.length === 0) return null;
  return investigate(tx, model, topics, (topic) => ({
    kind: "labels",
    summary: `New labels arrived. ${describeCause(reviewed, topic)}`,
  }));
}

async function findOpened(
  reader: Reader,
  model: string,
  since: string,
  kinds: Investigation["cause"]["kind"][],
): Promise<string | null> {
  const { items } = await listInvestigations(reader, { model, limit: RUNS_MEANWHILE });
  return items.find(({ cause, created_at }) => kinds.includes(cause.kind) && created_at >= since)?.thread_id ?? null;
}

/** A window that had no rows, or has lost them to retention, keeps its figures for good. */
async function asItStands(ctx: Context, check: Check): Promise<Scoring> {
  const { performance } = await getCheckReport(ctx, check);
  const { metric, labelled_rows, labels } = check;
  return { figures: { metric, labelled_rows, labels, matures_at: null }, performance };
}

/** A trickle of labels that moves nothing would otherwise start an investigation with each upload. */
function isNews({ check, figures: { metric, labels } }: Rescored): boolean {
  if (!metric || labels?.state === "provisional") return false;
  if (!check.metric || check.labels?.state === "provisional") return true;
  return Math.abs(metric.value - check.metric.value) > (metric.high - metric.low) / 4;
}

/** Gives false if another scoring got there first, or if yet more labels or rows came, which have a job of their own. */
async function save(tx: Tx, model: Model, { check, figures, performance }: Rescored): Promise<boolean> {
  const now = await tx.db.select().from(checks).where(eq(checks.id, check.id)).get();
  if (now?.rescore_token !== check.rescore_token || now.matures_at !== check.matures_at) return false;
  await tx.db
    .update(checks)
    .set({ ...figures, rescore_token: 0 })
    .where(eq(checks.id, check.id));
  await tx.db.update(checkReports).set({ performance }).where(eq(checkReports.check_id, check.id));
  await awaitMaturity(tx, model, figures.matures_at);
  return true;
}
