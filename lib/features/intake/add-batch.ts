import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { counted, shortened } from "@/lib/core/words";
import { recordIncident } from "@/lib/features/alerts/incidents";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context, Reader } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { batches } from "@/lib/platform/db/schema/datasets";
import type { Tx } from "@/lib/platform/db/write";
import { dataPath, discardFiles, sha256Of } from "@/lib/platform/files";
import { requireInputs } from "./fit-roles";
import { fitBatch } from "./fit-rows";
import { type Attempt, RowConflict } from "./intake";
import { heedLoggedVersion, peekAtVersion } from "./logged-version";
import { requireReference } from "./queries/files";
import { readOptionsOf } from "./reading";
import { type Correcting, type SiftedBatch, siftBatch, storeRevisions } from "./sift-batch";
import { addRowFile, getTabularModel, onlyReceipt, type Stored, withStored } from "./store";
import { takeIn } from "./take-in";
import type { Upload } from "./upload";

export const IdempotencyKey = z.string().min(1).max(500).optional();
export const BatchQuery = z.object({ replace: z.stringbool().optional() });

/** The optional keys are left out where there is nothing to say. */
export interface Receipt {
  batch_id: number;
  /** Those that were stored, as new rows or as corrections. */
  rows: number;
  /** Rows that had come before, and count once. */
  repeated?: number;
  corrected?: number;
  /** What was not kept, and why. */
  set_aside?: string[];
  /** Lines and sheets of the file that held no rows of the table. */
  notes?: string[];
}

/** Stores rows for the next check. A repeat of the same key stores nothing, and gets the first one's receipt. */
export async function addBatch(
  ctx: Context,
  name: string,
  upload: Upload,
  { key, ...correcting }: Correcting & { key?: string } = {},
): Promise<Receipt> {
  permit(ctx, "ingest");
  const model = await getTabularModel(ctx, name);
  return withBatch(
    ctx,
    model,
    upload,
    async (stored) => {
      // The same rows may be sent again in other bytes, as gzip's timestamp has it, or be read otherwise after an upgrade.
      const digests = key === undefined ? null : [await sha256Of(upload.path), stored.digest];
      const earlier = await findReceipt(ctx, model, key, digests);
      if (earlier) return discardFiles(ctx, [stored.path]).then(() => earlier);

      return takeIn(ctx, model, stored.path, async (attempt) => {
        const { read, commit } = await prepareBatch(ctx, model, attempt, stored, correcting);
        return {
          read,
          async commit(tx) {
            const raced = await findReceipt(tx, model, key, digests);
            if (raced) return { result: raced, kept: [] };
            const committed = await commit(tx, { idempotency_key: key, digests });
            await upload.alongside?.(tx, committed.fileId);
            return committed;
          },
        };
      });
    },
    key !== undefined,
  );
}

/** With the digest of its file as it was read, where that is asked for, and a word on any rows that were set aside. */
type FittedBatch = Stored & { digest: string; misdated?: string };

/** Reads an upload as rows of this model, or refuses it. */
export async function withBatch<Result>(
  ctx: Context,
  model: Model,
  upload: Upload,
  use: (batch: FittedBatch) => Promise<Result>,
  needsDigest = false,
): Promise<Result> {
  await requireReference(ctx, model);
  return withStored(ctx, model, { ...upload, options: readOptionsOf(model) }, async (stored) => {
    await requireInputs(ctx, model, "batch", stored);
    const digest = needsDigest ? await sha256Of(dataPath(ctx, stored.path)) : "";
    return use({ ...stored, digest, ...(await fitBatch(ctx, model, stored)) });
  });
}

interface PreparedBatch extends Pick<SiftedBatch, "read" | "fresh"> {
  commit(
    tx: Tx,
    keyed?: Pick<typeof batches.$inferInsert, "idempotency_key" | "digests">,
  ): Promise<{ result: Receipt; kept: string[]; fileId: number | null }>;
}

export async function prepareBatch(
  ctx: Context,
  model: Model,
  attempt: Attempt,
  batch: FittedBatch,
  correcting: Correcting,
): Promise<PreparedBatch> {
  const { misdated, reading } = batch;
  const sifted = await siftBatch(ctx, model, attempt, batch, correcting);
  const { fresh, repeated, corrected, ambiguous } = sifted;
  const logged = fresh.rows > 0 ? await peekAtVersion(ctx, model, fresh) : null;
  const set_aside = [...(misdated ? [misdated] : []), ...(ambiguous > 0 ? [describeDropped(model, ambiguous)] : [])];
  const remarks = {
    ...(repeated > 0 && { repeated }),
    ...(corrected > 0 && { corrected }),
    ...(set_aside.length > 0 && { set_aside }),
    ...(reading.notes.length > 0 && { notes: reading.notes }),
  };
  const rows = fresh.rows + corrected;

  return {
    read: sifted.read,
    fresh,
    async commit(tx, keyed) {
      const [{ batch_id }] = await tx.db
        .insert(batches)
        .values({ id: sifted.reserved, model_id: model.id, ...keyed, rows, remarks, created_at: tx.now })
        .returning({ batch_id: batches.id });
      const result = { batch_id, rows, ...remarks };
      const receipts = onlyReceipt(batch_id);
      const fileId = fresh.rows > 0 ? await addRowFile(tx, model, "batch", { ...fresh, ...receipts }) : null;
      const revised = await storeRevisions(tx, model, sifted, fileId, receipts);
      await audit(tx, "batch.added", model.name, result);
      if (set_aside.length > 0) await reportSetAside(tx, model, `In batch ${batch_id}: ${set_aside.join(" ")}`);
      if (logged) await heedLoggedVersion(tx, model, logged);
      return { result, kept: fileId === null ? revised : [fresh.path, ...revised], fileId };
    },
  };
}

async function findReceipt(
  { db }: Reader,
  model: Model,
  key: string | undefined,
  digests: string[] | null,
): Promise<Receipt | undefined> {
  if (key === undefined) return undefined;
  const batch = await db
    .select()
    .from(batches)
    .where(and(eq(batches.model_id, model.id), eq(batches.idempotency_key, key)))
    .get();
  if (batch?.digests?.every((digest) => !digests?.includes(digest))) {
    throw new RowConflict(
      `The Idempotency-Key "${shortened(key, 60)}" came with other content in batch ${batch.id}. Give each batch a key of its own.`,
    );
  }
  return batch && { batch_id: batch.id, rows: batch.rows, ...batch.remarks };
}

function describeDropped({ columns }: Model, labels: number): string {
  const dropped = `${counted(labels, "label")} that came early could be for several rows of one id`;
  return `Set aside ${dropped}. Send them again with \`${columns.time}\`.`;
}

/** Not of the kind `ingestion`, which would cast doubt on the rows that were kept. */
function reportSetAside(tx: Tx, { id, name }: Model, description: string): Promise<unknown> {
  return recordIncident(tx, {
    key: `set_aside:${id}`,
    kind: "check",
    severity: "low",
    source: "upload",
    model_name: name,
    description,
  });
}
