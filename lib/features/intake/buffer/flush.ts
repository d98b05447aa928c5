// The buffer becomes Parquet: one pass of the reader of files serves all the uploads that wait.
import { writeFile } from "node:fs/promises";
import { and, eq, inArray, type SQL } from "drizzle-orm";
import { isDriftpenError } from "@/lib/core/errors";
import { fitBatch, fitLabels } from "@/lib/features/intake/fit-rows";
import { type Attempt, addLabelFile, commitUpload, inModelsTurn, matchLabels } from "@/lib/features/intake/intake";
import { askForLabelMerge } from "@/lib/features/intake/merge-labels";
import { findNamesakes } from "@/lib/features/intake/name-index";
import { idsOf, newestLabelFile, type RowFile } from "@/lib/features/intake/queries/files";
import { labelOptionsOf, readOptionsOf } from "@/lib/features/intake/reading";
import { askForRescoring, holdsFiles } from "@/lib/features/intake/rescoring";
import { siftBatch, storeRevisions } from "@/lib/features/intake/sift-batch";
import { addRowFile, type Receipts, type Stored, withStored } from "@/lib/features/intake/store";
import { findModel, type Model } from "@/lib/features/models/queries/models";
import { countBuffered } from "@/lib/features/models/queries/waiting";
import { SECOND, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import type { Tx } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { withScratch } from "@/lib/platform/tables/scratch";
import { setAside } from "./set-aside";

type Group = Omit<typeof bufferedGroups.$inferSelect, "names">;
type Kind = "batch" | "labels";

/** Stores a file that holds these uploads, and gives the paths that it has named. */
interface Filing {
  read: RowFile[];
  store(tx: Tx, receipts: Receipts): Promise<string[]>;
}

/** Labels change the figures of windows that are checked already, so they do not wait for the next check. */
const LABELS_WAIT_MS = 2 * SECOND;

/** Whatever reads a model's rows or labels as files calls this first. */
export function flushBuffer(ctx: Context, model: Pick<Model, "name">): Promise<void> {
  return inModelsTurn(ctx, model, () => flushInTurn(ctx, model));
}

/** The `flush_labels` job. Rows stay, and find their labels when they follow. */
export function flushLabels(ctx: Context, { model_name: name }: { model_name: string }): Promise<void> {
  return inModelsTurn(ctx, { name }, () => flushInTurn(ctx, { name }, ["labels"]));
}

export function askForLabelFlush(tx: Tx, { id, name: model_name }: Model): Promise<void> {
  const run_at = shiftTime(tx.now, LABELS_WAIT_MS);
  return enqueueJob(tx, "flush_labels", { model_name }, { model_name, key: `flush_labels:${id}`, run_at });
}

export async function flushInTurn(
  ctx: Context,
  { name }: Pick<Model, "name">,
  kinds: Kind[] = ["batch", "labels"],
): Promise<void> {
  const model = await findModel(ctx, name);
  if (!model) return;
  for (const kind of kinds) {
    // Another process may flush some of the same groups first.
    for (let isDone = false; !isDone;) {
      const groups = await listGroups(ctx, model, kind);
      isDone = groups.length === 0 || (await flushOrSetAside(ctx, model, kind, groups));
    }
  }
}

function listGroups({ db }: Context, model: Model, which: Kind): Promise<Group[]> {
  const { id, model_id, kind, rows, created_at, receipts, json } = bufferedGroups;
  return db
    .select({ id, model_id, kind, rows, created_at, receipts, json })
    .from(bufferedGroups)
    .where(isBuffered(model, which))
    .orderBy(id);
}

function isBuffered(model: Model, kind: Kind): SQL | undefined {
  return and(eq(bufferedGroups.model_id, model.id), eq(bufferedGroups.kind, kind));
}

/** The reader refuses a buffered row only if the model has changed under it. That must not stop every later check. */
async function flushOrSetAside(ctx: Context, model: Model, kind: Kind, groups: Group[]): Promise<boolean> {
  try {
    return await flush(ctx, model, kind, groups);
  } catch (error) {
    if (!isDriftpenError(error) || error.code !== "invalid_input") throw error;
    if (groups.length === 1) return setAside(ctx, model, groups[0], error.message).then(() => true);
    const half = groups.length >> 1;
    return (
      (await flushOrSetAside(ctx, model, kind, groups.slice(0, half))) &&
      flushOrSetAside(ctx, model, kind, groups.slice(half))
    );
  }
}

/** False, with nothing stored, if some of the groups have gone meanwhile. */
function flush(ctx: Context, model: Model, kind: Kind, groups: Group[]): Promise<boolean> {
  const receipts = groups.flatMap((group) => group.receipts);
  const range = { first_receipt: receipts[0].id, last_receipt: receipts[receipts.length - 1].id };
  const areThese = and(isBuffered(model, kind), inArray(bufferedGroups.id, idsOf(groups)));

  async function file(stored: Stored): Promise<boolean> {
    await (kind === "batch" ? fitBatch : fitLabels)(ctx, model, stored);
    return commitUpload(ctx, model, stored.path, async (attempt) => {
      const { read, store } = await (kind === "batch" ? prepareRows : prepareLabels)(ctx, model, attempt, stored);
      return {
        read,
        async commit(tx) {
          if ((await tx.db.$count(bufferedGroups, areThese)) < groups.length) return { result: false, kept: [] };
          await tx.db.delete(bufferedGroups).where(areThese);
          if ((await countBuffered(tx, model, ["labels"])) > 0) await askForLabelFlush(tx, model);
          // The file bears the time at which its rows came, as a merged one does.
          return { result: true, kept: await store({ ...tx, now: groups[groups.length - 1].created_at }, range) };
        },
      };
    });
  }

  return withScratch(async (scratch) => {
    const path = scratch();
    await writeFile(path, `[${groups.map(({ json }) => json).join(",")}]`);
    const options = (kind === "batch" ? readOptionsOf : labelOptionsOf)(model);
    return withStored(ctx, model, { path, options, receipts }, file);
  });
}

async function prepareRows(ctx: Context, model: Model, attempt: Attempt, stored: Stored): Promise<Filing> {
  // Their names were found to be new as they came. They may still have labels that came before them.
  const hasLabels = (await newestLabelFile(ctx, model)) !== null;
  const sifted = hasLabels ? await siftBatch(ctx, model, attempt, stored, { keepAll: true }) : null;
  return {
    read: sifted?.read ?? [],
    async store(tx, receipts) {
      const fileId = await addRowFile(tx, model, "batch", { ...stored, ...receipts });
      return [stored.path, ...(sifted ? await storeRevisions(tx, model, sifted, fileId, receipts) : [])];
    },
  };
}

async function prepareLabels(ctx: Context, model: Model, attempt: Attempt, { path }: Stored): Promise<Filing> {
  const { batches } = await findNamesakes(ctx, model, attempt.searched, { path, isLabels: true });
  const matches = await matchLabels(ctx, model, attempt, [{ path, kind: "labels" }], batches);
  return {
    read: batches,
    async store(tx, receipts) {
      await addLabelFile(tx, model, matches, receipts);
      await askForLabelMerge(tx, model);
      await askForRescoring(tx, model, holdsFiles(tx, matches.file_ids));
      return [matches.path];
    },
  };
}
