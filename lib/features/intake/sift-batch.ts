// The rule for ids: a row is named by its id, with its time and version, and a name is stored once.
import { eq, isNotNull } from "drizzle-orm";
import { namingColumns } from "@/lib/core/models/column-roles";
import { counted, strayCell } from "@/lib/core/words";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { batches, rowFiles } from "@/lib/platform/db/schema/datasets";
import { type Tx, write } from "@/lib/platform/db/write";
import { dataPath, touchFiles } from "@/lib/platform/files";
import type { Piece } from "@/lib/rows/cut-rows";
import type { Clash } from "@/lib/rows/sift-rows";
import { type Attempt, matchLabels, RowConflict } from "./intake";
import { findNamesakes } from "./name-index";
import { findFirstCheck, idsOf, type RowFile } from "./queries/files";
import { askForRescoring, askForRework, holdsFiles } from "./rescoring";
import { asRevised, forgetLearnt } from "./revise-files";
import { addRowFile, linkLabels, pathsOf, type Receipts, receiptsOf } from "./store";

export interface Correcting {
  /** Other cells under a stored name correct that row. */
  replace?: boolean;
  /** Of different rows under one name in this upload, the last stands. */
  lastWins?: boolean;
  /** The sender has told the rows apart by other means, so each is stored, whatever its name. */
  keepAll?: boolean;
  /** Its rows are corrected all the time, so the windows after theirs are not worked out again. */
  isRoutine?: boolean;
  /** Files that the same commit changes, as they will be. */
  revised?: RowFile[];
}

/** A stored file, and the one that is to take its place. */
interface Revision {
  file: RowFile;
  path: string;
  rows: number;
}

export interface SiftedBatch {
  /** The rows whose names are new. */
  fresh: Piece & { path: string };
  repeated: number;
  corrected: number;
  corrections: Revision[];
  isRoutine?: boolean;
  copies?: Piece & { path: string };
  /** The id that its receipt must have, since files that were written name it. */
  reserved?: number;
  /** The files of labels that came before the fresh rows did. */
  early: Revision[];
  /** Early labels that had no time, where their id now has several rows. They are dropped. */
  ambiguous: number;
  read: RowFile[];
}

export async function siftBatch(
  ctx: Context,
  model: Model,
  attempt: Attempt,
  batch: SiftedBatch["fresh"],
  correcting: Correcting,
): Promise<SiftedBatch> {
  const sifted: SiftedBatch = {
    fresh: batch,
    isRoutine: correcting.isRoutine,
    repeated: 0,
    corrected: 0,
    corrections: [],
    early: [],
    ambiguous: 0,
    read: [],
  };
  if (!model.columns.id || batch.rows === 0) return sifted;
  const { labels, repeats, ...found } = await findNamesakes(ctx, model, attempt.searched, {
    path: batch.path,
    isLabels: false,
  });
  const stored = asRevised(found.batches, correcting.revised ?? []);
  if (!correcting.keepAll && (repeats || stored.length > 0))
    Object.assign(sifted, await compareRows(ctx, model, attempt, batch, stored, correcting));

  for (const file of sifted.fresh.rows > 0 ? labels : []) {
    // With no times, an id alone names the row, and the file can stay as it is.
    if (!model.columns.time) {
      sifted.early.push({ file, path: file.path, rows: file.rows });
      continue;
    }
    const { path, rows, matched, ambiguous } = await matchLabels(
      ctx,
      model,
      attempt,
      [file],
      [{ id: 0, path: sifted.fresh.path }],
    );
    if (matched + ambiguous > 0) sifted.early.push({ file, path, rows });
    sifted.ambiguous += ambiguous;
  }
  // Others may be reading the files that are replaced.
  await touchFiles(
    ctx,
    [...sifted.corrections, ...sifted.early].map(({ file }) => file.path),
  );
  return { ...sifted, read: [...found.batches, ...labels] };
}

async function compareRows(
  ctx: Context,
  model: Model,
  { draft }: Attempt,
  batch: SiftedBatch["fresh"],
  stored: RowFile[],
  { replace, lastWins }: Correcting,
): Promise<Partial<SiftedBatch>> {
  const { id = "", ignore = [] } = model.columns;
  const sifting = {
    upload: dataPath(ctx, batch.path),
    paths: pathsOf(ctx, stored),
    roles: { ...model.columns, id },
    ignore: replace ? [] : ignore,
  };
  const { repeated, corrected, touched, within, with_stored } = await ctx.compute("siftRows", sifting);
  if (within && !lastWins) {
    throw new RowConflict(`${describeClash(model, within, "another row of this batch")} ${howToTellApart(model)}`);
  }
  if (with_stored && !replace) {
    const mend = `If the batch corrects them, send it with ?replace=true. Are they other rows? ${howToTellApart(model)}`;
    throw new RowConflict(`${describeClash(model, with_stored, "a stored row")} ${mend}`);
  }
  if (repeated + corrected === 0) return {};

  const reserved = await write(ctx, (tx) => reserveReceipt(tx, model));
  const receipts = [reserved, ...stored.map(({ first_receipt }) => first_receipt)];
  const { paths, result } = await draft(2 + touched.length, (destinations) =>
    ctx.compute("writeSifted", { ...sifting, receipts, touched, destinations }),
  );
  const corrections = touched.map((place, index) => ({
    file: stored[place],
    path: paths[index + 2],
    rows: stored[place].rows,
  }));
  const copies = result.copies.rows > 0 ? { ...result.copies, path: paths[1] } : undefined;
  return { fresh: { ...result.fresh, path: paths[0] }, repeated, corrected, corrections, copies, reserved };
}

/** SQLite never gives an autoincremented id out twice. */
async function reserveReceipt({ db, now }: Tx, model: Model): Promise<number> {
  const [{ id }] = await db.insert(batches).values({ model_id: model.id, rows: 0, created_at: now }).returning();
  await db.delete(batches).where(eq(batches.id, id));
  return id;
}

/** Goes in the commit that stores the fresh rows as this file. Gives the paths that it has named. */
export async function storeRevisions(
  tx: Tx,
  model: Model,
  { corrections, early, copies, isRoutine }: SiftedBatch,
  fileId: number | null,
  receipts: Receipts,
): Promise<string[]> {
  const revisions = [...corrections, ...early];
  for (const { file, path, rows } of revisions) {
    const range = file.kind === "batch" && receiptsOf([file, receipts]);
    await tx.db
      .update(rowFiles)
      .set({ path, rows, ...range, is_corrected: isRoutine ? isNotNull(rowFiles.check_id) : undefined })
      .where(eq(rowFiles.id, file.id));
  }
  const corrected = corrections.map(({ file }) => file);
  if (copies) await addRowFile(tx, model, "copies", { ...copies, ...receiptsOf([...corrected, receipts]) });
  if (corrected.length > 0) await askForCorrection(tx, model, idsOf(corrected), isRoutine);
  if (fileId !== null) await linkLabels(tx, idsOf(early.map(({ file }) => file)), [fileId]);
  return [...revisions, ...(copies ? [copies] : [])].map(({ path }) => path);
}

async function askForCorrection(tx: Tx, model: Model, fileIds: number[], isRoutine = false): Promise<void> {
  if (isRoutine) return askForRescoring(tx, model, holdsFiles(tx, fileIds));
  const first = await findFirstCheck(tx, fileIds);
  if (first === null) return;
  await forgetLearnt(tx, model, first);
  await askForRework(tx, model, first);
}

function describeClash({ columns, kind, schema }: Model, { rows, name, column, cells }: Clash, other: string): string {
  const quoted = (cell: string | null): string => (cell === null ? "blank" : strayCell(cell));
  // A refusal may become an incident, and so reach a channel.
  const isPrivate = kind === "traffic" || schema?.some(({ name, type }) => name === column && type === "text");
  const differs = isPrivate ? "differs" : `is ${quoted(cells[0])} and then ${quoted(cells[1])}`;
  const named = namingColumns(columns).map((each, index) => `\`${each}\` ${quoted(name[index])}`);
  return (
    `${counted(rows, "row has", "rows have")} the same ${namingColumns(columns)
      .map((each) => `\`${each}\``)
      .join(" and ")} as ${other}, but other cells. ` +
    `With ${named.join(" and ")}, \`${column}\` ${differs}. Nothing was stored.`
  );
}

function howToTellApart({ columns }: Model): string {
  return columns.time
    ? "Give each row an id or a time of its own."
    : "Give each row an id of its own, or, where ids come again, give the model columns.time.";
}
