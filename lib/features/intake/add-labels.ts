import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { counted, strayCell } from "@/lib/core/words";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { labelFiles } from "@/lib/platform/db/schema/datasets";
import type { Tx } from "@/lib/platform/db/write";
import type { Matches } from "@/lib/rows/match-labels";
import { requireColumns } from "./fit-roles";
import { fitLabels } from "./fit-rows";
import { type Attempt, addLabelFile, matchLabels, RowConflict } from "./intake";
import { askForLabelMerge } from "./merge-labels";
import { findNamesakes } from "./name-index";
import { type RowFile, requireReference } from "./queries/files";
import { labelOptionsOf } from "./reading";
import { askForRescoring, holdsFiles } from "./rescoring";
import { getTabularModel, onlyReceipt, type Stored, withStored } from "./store";
import { takeIn } from "./take-in";
import type { Upload } from "./upload";

export interface LabelCounts {
  matched: number;
  /** These are kept too, and apply once their rows arrive. */
  unmatched: number;
  /** With `skipAmbiguous`: labels that were left out, since their id has several rows. */
  ambiguous?: number;
  /** Lines and sheets of the file that held no rows of the table. */
  notes?: string[];
}

/** Stores late labels and corrections, and has the windows that they touch scored again. */
export async function addLabels(
  ctx: Context,
  name: string,
  upload: Upload,
  { skipAmbiguous = false } = {},
): Promise<LabelCounts> {
  permit(ctx, "ingest");
  const model = await getTabularModel(ctx, name);
  return withLabels(ctx, model, upload, (stored) =>
    takeIn(ctx, model, stored.path, async (attempt) => {
      const { read, commit } = await prepareLabels(ctx, model, attempt, stored, skipAmbiguous);
      return {
        read,
        async commit(tx) {
          const committed = await commit(tx);
          await upload.alongside?.(tx, committed.fileId);
          return committed;
        },
      };
    }),
  );
}

/** Reads an upload as labels of this model, or refuses it. */
export async function withLabels<Result>(
  ctx: Context,
  model: Model,
  upload: Upload,
  use: (stored: Stored) => Promise<Result>,
): Promise<Result> {
  const needed = labelColumnsOf(model);
  await requireReference(ctx, model);
  return withStored(ctx, model, { ...upload, options: labelOptionsOf(model) }, async (stored) => {
    requireColumns("table of labels", stored.schema, needed);
    await fitLabels(ctx, model, stored);
    return use(stored);
  });
}

export async function prepareLabels(
  ctx: Context,
  model: Model,
  attempt: Attempt,
  { path, rows, reading: { notes } }: Stored,
  skipAmbiguous = false,
): Promise<{
  read: RowFile[];
  commit(tx: Tx): Promise<{ result: LabelCounts; kept: string[]; fileId: number; receipt: number }>;
}> {
  const { batches } = await findNamesakes(ctx, model, attempt.searched, { path, isLabels: true });
  const matches = await matchLabels(ctx, model, attempt, [{ path, kind: "labels" }], batches);
  const { matched, ambiguous } = matches;
  if (ambiguous > 0 && !skipAmbiguous) throw new RowConflict(describeAmbiguous(model, matches));
  const counts = { matched, unmatched: rows - matched - ambiguous, ...(ambiguous > 0 && { ambiguous }) };

  return {
    read: batches,
    async commit(tx) {
      const [{ label_file_id }] = await tx.db
        .insert(labelFiles)
        .values({ model_id: model.id, rows: rows - ambiguous, created_at: tx.now })
        .returning({ label_file_id: labelFiles.id });
      const fileId = await addLabelFile(tx, model, matches, onlyReceipt(label_file_id));
      await askForLabelMerge(tx, model);
      await askForRescoring(tx, model, holdsFiles(tx, matches.file_ids));
      await audit(tx, "labels.added", model.name, { label_file_id, ...counts });
      return {
        result: { ...counts, ...(notes.length > 0 && { notes }) },
        kept: [matches.path],
        fileId,
        receipt: label_file_id,
      };
    },
  };
}

export function labelColumnsOf({
  name,
  columns: { id, label },
}: Pick<Model, "name" | "columns">): [id: string, label: string] {
  if (id && label) return [id, label];
  throw new DriftpenError("conflict", `Labels are joined by id, so "${name}" needs columns.id and columns.label.`);
}

function describeAmbiguous({ columns: { time } }: Model, { ambiguous, example }: Matches): string {
  const mend = time
    ? `Add each row's \`${time}\` to the labels.`
    : "Those rows were stored with no time to tell them apart, so leave their labels out.";
  return `Several rows have the id ${strayCell(example ?? "")}, and ${counted(ambiguous, "label")} could be for more than one row. ${mend}`;
}
