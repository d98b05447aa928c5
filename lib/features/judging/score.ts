import { quantile } from "d3-array";
import { and, desc, eq, gt, isNull, lt } from "drizzle-orm";
import type { Performance } from "@/lib/core/metrics/performance";
import { type Faults, isWhole } from "@/lib/core/triage/trust";
import type { RowFile } from "@/lib/features/intake/queries/files";
import { planWindow } from "@/lib/features/intake/queries/plans";
import { UNSAVED } from "@/lib/features/intake/queries/windows";
import { pathsOf } from "@/lib/features/intake/store";
import type { Model } from "@/lib/features/models/queries/models";
import { HOUR, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { checks } from "@/lib/platform/db/schema/checks";
import type { Tx } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import type { Check } from "./queries/checks";

export interface Scoring {
  figures: Pick<Check, "metric" | "labelled_rows" | "labels" | "matures_at">;
  performance: Performance | null;
  is_urgent?: boolean;
}

type Span = Pick<Check, "rows" | "window_end" | "created_at" | "champion_version"> & { id?: number };

const WINDOWS_RECALLED = 60;

const UNLABELLED: Scoring = {
  figures: { metric: null, labelled_rows: 0, labels: { state: "provisional", is_final: true }, matures_at: null },
  performance: null,
};

/** Measures a window on the labels that it has now, against the champion that it had then. */
export async function scoreFiles(ctx: Context, model: Model, span: Span, files: RowFile[]): Promise<Scoring> {
  if (!model.columns.label) return UNLABELLED;
  const deadlines = await findDeadlines(ctx, model, span, files);
  const matures_at = deadlines.find((time) => time > ctx.clock().toISOString()) ?? null;
  // Labels are joined by id, so with none there will be no more.
  const is_final = matures_at === null && (deadlines.length > 0 || !model.columns.id);
  const scorer = { ...model, champion_version: span.champion_version, outgoing_version: null };
  const plan = await planWindow(ctx, scorer, files, is_final);
  if (!plan) return UNLABELLED;

  // With no earlier window to go by, only a deadline says that more labels will come.
  const usual_coverage = (await findUsualCoverage(ctx, model, span)) ?? Number(matures_at !== null);
  const { coverage, labels, performance, is_urgent } = await ctx.compute("scoreWindow", { ...plan, usual_coverage });
  return {
    performance,
    // Whoever names segments or rules wants each window judged.
    is_urgent: is_urgent || Boolean(model.columns.segments?.length || model.settings.rules?.length),
    figures: {
      metric: performance?.metrics[plan.metric] ?? null,
      labelled_rows: Math.round(coverage * span.rows),
      labels: { ...labels, is_final },
      matures_at: isWhole(coverage, 1) && plan.missing_label === null ? null : matures_at,
    },
  };
}

/** The share of their rows that earlier windows have had labelled. The newest may still be filling, so it is the upper quartile. */
async function findUsualCoverage({ db }: Context, model: Model, { id = UNSAVED }: Span): Promise<number | undefined> {
  const earlier = await db
    .select({ rows: checks.rows, labelled: checks.labelled_rows })
    .from(checks)
    .where(
      and(eq(checks.model_id, model.id), lt(checks.id, id), gt(checks.labelled_rows, 0), isNull(checks.matures_at)),
    )
    .orderBy(desc(checks.id))
    .limit(WINDOWS_RECALLED);
  return quantile(earlier, 0.75, ({ rows, labelled }) => labelled / rows);
}

/** The times at which the user has said that a window's labels are due, ascending. */
async function findDeadlines(ctx: Context, model: Model, span: Span, files: RowFile[]): Promise<string[]> {
  const column = model.columns.label_due;
  const ofRows = column ? await ctx.compute("readDeadlines", { paths: pathsOf(ctx, files), column }) : [];
  const { label_delay_hours: delay } = model.settings;
  if (ofRows.length > 0 || delay === undefined) return ofRows;
  return [delay === 0 ? span.created_at : shiftTime(span.window_end ?? span.created_at, delay * HOUR)];
}

/** A score against labels that are themselves broken, such as respelled ones, would say nothing about the model. */
export function unlessLabelsAreBroken(scoring: Scoring, { columns }: Model, faults: Faults | null): Scoring {
  const isBroken = faults?.faulty.some((name) => name === columns.label);
  return isBroken ? { figures: { ...scoring.figures, metric: null }, performance: null } : scoring;
}

/** A window is scored again when its labels are due, whether or not more come. */
export async function awaitMaturity(tx: Tx, model: Model, maturesAt: string | null): Promise<void> {
  if (maturesAt === null) return;
  const model_name = model.name;
  const key = `mature:${model.id}:${maturesAt}`;
  await enqueueJob(tx, "rescore", { model_name }, { model_name, key, run_at: maturesAt });
}
