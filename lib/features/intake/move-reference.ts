import { eq } from "drizzle-orm";
import type { TableSummary } from "@/lib/core/checks/summary";
import { DriftpenError } from "@/lib/core/errors";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { references } from "@/lib/platform/db/schema/datasets";
import { models } from "@/lib/platform/db/schema/models";
import type { Tx } from "@/lib/platform/db/write";
import { keepFile } from "@/lib/platform/files";
import { countRows, listFilesOfChecks, type Reference, type RowFile } from "./queries/files";
import { checkSettingsOf } from "./reading";
import { pathsOf } from "./store";

export type PreparedReference = Pick<Reference, "path" | "rows"> & Partial<Pick<Reference, "rows_path" | "check_ids">>;

/** Makes a reference of these checks' rows. Nothing is compared with it until it is adopted. */
export async function prepareReferenceFrom(ctx: Context, model: Model, checkIds: number[]): Promise<PreparedReference> {
  const files = await listFilesOfChecks(ctx, model, checkIds);
  if (files.length === 0) throw new DriftpenError("conflict", `"${model.name}" has no checked rows to use.`);
  return { ...(await prepareReferenceOf(ctx, model, files)), check_ids: checkIds };
}

export async function prepareReferenceOf(
  ctx: Context,
  model: Model,
  files: Pick<RowFile, "path" | "rows">[],
  summary?: TableSummary,
): Promise<PreparedReference> {
  const { path } = await keepFile(ctx, model.id, "reference", (destination) =>
    model.kind === "traffic"
      ? ctx.compute("sampleCalls", {
          paths: pathsOf(ctx, files),
          rows: countRows(files),
          segments: model.columns.segments,
          destination,
        })
      : ctx.compute("prepareReference", {
          paths: pathsOf(ctx, files),
          destination,
          settings: checkSettingsOf(model),
          summary,
        }),
  );
  return { path, rows: summary?.rows ?? countRows(files) };
}

export async function storeReference(tx: Tx, model: Model, prepared: PreparedReference): Promise<number> {
  const [{ id }] = await tx.db
    .insert(references)
    .values({ ...prepared, model_id: model.id, created_at: tx.now })
    .returning({ id: references.id });
  return id;
}

/** Later checks compare with it. Gives its id. */
export async function adoptReference(tx: Tx, model: Model, prepared: PreparedReference): Promise<number> {
  const id = await storeReference(tx, model, prepared);
  await tx.db.update(models).set({ reference_id: id }).where(eq(models.id, model.id));
  return id;
}
