import { randomInt } from "node:crypto";
import { and, eq, gt, inArray, or, type SQL } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { classKey } from "@/lib/core/models/classes";
import { shortened } from "@/lib/core/words";
import type { Model } from "@/lib/features/models/queries";
import { findLatestCheck } from "@/lib/features/monitors/queries";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checks } from "@/lib/platform/db/schema/checks";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { type Tx, write } from "@/lib/platform/db/write";
import { dataPath } from "@/lib/platform/files";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { requireColumns } from "./fit-roles";
import { askForLabelMerge } from "./merge-labels";
import { getReference, listRowFiles } from "./queries";
import { labelOptionsOf } from "./reading";
import { addRowFile, getTabularModel, withStored } from "./store";
import type { Upload } from "./upload";

export interface LabelCounts {
  matched: number;
  /** These are kept too, and apply once their rows arrive. */
  unmatched: number;
}

/** Stores late labels and corrections, and has the windows that they touch scored again. */
export async function addLabels(ctx: Context, name: string, upload: Upload): Promise<LabelCounts> {
  permit(ctx, "ingest");
  const model = await getTabularModel(ctx, name);
  const [id, label] = labelColumnsOf(model);
  await getReference(ctx, model);

  return withStored(ctx, model, { ...upload, options: labelOptionsOf(model) }, async (stored) => {
    requireColumns("table of labels", stored.schema, [id, label]);
    const latest = await findLatestCheck(ctx, model);
    const files = (await listRowFiles(ctx, model, "batch")).map((file) => ({
      id: file.id,
      path: dataPath(ctx, file.path),
    }));
    const matches = await ctx.compute("matchLabels", { labels: dataPath(ctx, stored.path), files, id, label });
    requireReadableLabels(model, matches.values);
    const counts = { matched: matches.matched, unmatched: stored.rows - matches.matched };
    await write(ctx, async (tx) => {
      const fileId = await addRowFile(tx, model, "labels", stored);
      await upload.alongside?.(tx, fileId);
      await askForLabelMerge(tx, model);
      const touched = tx.db
        .select({ id: rowFiles.check_id })
        .from(rowFiles)
        .where(inArray(rowFiles.id, matches.file_ids));
      // A check that was made meanwhile may hold the same rows in other files.
      await askForRescoring(tx, model, or(inArray(checks.id, touched), gt(checks.id, latest?.id ?? 0)));
      await audit(tx, "labels.added", model.name, counts);
    });
    return counts;
  });
}

export function labelColumnsOf({ name, columns: { id, label } }: Model): [id: string, label: string] {
  if (id && label) return [id, label];
  throw new DriftpenError("conflict", `Labels are joined by id, so "${name}" needs columns.id and columns.label.`);
}

export async function askForRescoring(tx: Tx, model: Model, which: SQL | undefined): Promise<void> {
  const { rowsAffected } = await tx.db
    .update(checks)
    // A count would begin again after each scoring, and a slower one could then take new labels for those it had read.
    .set({ rescore_token: randomInt(1, 2 ** 48) })
    .where(and(eq(checks.model_id, model.id), which));
  if (rowsAffected === 0) return;
  const model_name = model.name;
  await enqueueJob(tx, "rescore", { model_name }, { model_name, key: `rescore:${model.id}` });
}

/** Labels in another coding would all read as wrong, and page someone about a healthy model. */
function requireReadableLabels({ target }: Model, values: string[]): void {
  if (!target || values.length === 0) return;
  const classes = target.task === "classification" ? target.classes : [];
  const known = new Set(classes.map(classKey));
  const isReadable = (value: string): boolean =>
    target.task === "regression" ? Number.isFinite(Number(value)) : known.has(classKey(value));
  // Among many classes a new one is possible, even alone.
  if (classes.length > 2 ? values.length === 1 || values.some(isReadable) : values.some(isReadable)) return;
  const expected =
    classes.length > 0 ? `one of the model's classes (${shortened(classes.join(", "), 200)})` : "a number";
  throw new DriftpenError("invalid_input", `No label is ${expected}. One reads "${shortened(values[0], 60)}".`);
}
