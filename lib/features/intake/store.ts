import { extent } from "d3-array";
import { inArray, type SQL, sql } from "drizzle-orm";
import { DriftpenError } from "@/lib/core/errors";
import { getModel, type Model, requireUnarchived } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { labelLinks, rowFiles } from "@/lib/platform/db/schema/datasets";
import type { Tx } from "@/lib/platform/db/write";
import { dataPath, discardFiles, keepFile } from "@/lib/platform/files";
import type { ReadOptions } from "@/lib/platform/tables/options";
import type { Run, StoredTable } from "@/lib/platform/tables/store";
import type { Piece } from "@/lib/rows/cut-rows";
import type { TracedFile } from "@/lib/rows/select";
import type { RowFile } from "./queries/files";
import type { Upload } from "./upload";

export type Stored = StoredTable & { path: string };

export type Receipts = Pick<RowFile, "first_receipt" | "last_receipt">;

/** The range of uploads that a merging of these files holds. */
export function receiptsOf(files: Receipts[]): Receipts {
  const [first_receipt = null, last_receipt = null] = extent(
    files.flatMap((file) => [file.first_receipt ?? 0, file.last_receipt ?? 0]),
  );
  return { first_receipt, last_receipt };
}

export function onlyReceipt(id: number): Receipts {
  return { first_receipt: id, last_receipt: id };
}

export async function getTabularModel(ctx: Context, name: string): Promise<Model> {
  const model = await getModel(ctx, name);
  if (model.kind === "llm") throw new DriftpenError("conflict", `"${name}" is an LLM: it has probes, not rows.`);
  requireUnarchived(model);
  return model;
}

/** Decodes an upload into a Parquet file for `use` to commit. If `use` fails, the file goes. */
export async function withStored<Result>(
  ctx: Context,
  model: Model,
  { path: source, options, stated, receipts }: Upload & { options: ReadOptions; receipts?: Run[] },
  use: (stored: Stored) => Promise<Result>,
): Promise<Result> {
  const { path, result } = await keepFile(ctx, model.id, "parquet", (destination) => {
    const input = { path: source, destination, options: { ...options, ...stated }, receipts };
    const isOfCalls = model.kind === "traffic" && !options.holds_labels;
    return isOfCalls
      ? ctx.compute("storeCalls", { ...input, policy: model.settings.text, segments: model.columns.segments })
      : ctx.compute("storeTable", input);
  });
  try {
    return await use({ ...result, path });
  } catch (error) {
    await discardFiles(ctx, [path]);
    throw error;
  }
}

export async function addRowFile(
  tx: Tx,
  model: Model,
  kind: RowFile["kind"],
  stored: Piece & { path: string } & Partial<Receipts & Pick<RowFile, "check_id">>,
): Promise<number> {
  const { path, rows, first_time, last_time, first_receipt, last_receipt, check_id } = stored;
  const [{ id }] = await tx.db
    .insert(rowFiles)
    .values({
      model_id: model.id,
      kind,
      path,
      rows,
      first_time,
      last_time,
      first_receipt,
      last_receipt,
      check_id,
      created_at: tx.now,
    })
    .returning({ id: rowFiles.id });
  return id;
}

/** Has each of these label files read with each of these files of rows, if both are still there. */
export async function linkLabels({ db }: Tx, labelIds: number[], rowIds: number[]): Promise<void> {
  if (labelIds.length === 0 || rowIds.length === 0) return;
  const idsAmong = (ids: number[]): SQL => sql`(select id from ${rowFiles} where ${inArray(rowFiles.id, ids)})`;
  await db.run(sql`insert or ignore into ${labelLinks} select * from ${idsAmong(rowIds)}, ${idsAmong(labelIds)}`);
}

export function pathsOf(ctx: Pick<Context, "dataDir">, files: { path: string }[]): string[] {
  return files.map(({ path }) => dataPath(ctx, path));
}

export function tracedOf(
  ctx: Pick<Context, "dataDir">,
  files: Pick<RowFile, "path" | "first_receipt">[],
): TracedFile[] {
  return files.map(({ path, first_receipt }) => ({ path: dataPath(ctx, path), receipt: first_receipt }));
}
