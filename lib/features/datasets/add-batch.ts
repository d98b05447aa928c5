import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { Model } from "@/lib/features/models/queries";
import { heedLoggedVersion, peekAtVersion } from "@/lib/features/versions/logged";
import type { Context, Reader } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { batches } from "@/lib/platform/db/schema/datasets";
import { write } from "@/lib/platform/db/write";
import { discardFiles } from "@/lib/platform/files";
import { describeColumns } from "./fit-roles";
import { getReference } from "./queries";
import { readOptionsOf } from "./reading";
import { addRowFile, getTabularModel, type Stored, withStored } from "./store";
import type { Upload } from "./upload";

export const IdempotencyKey = z.string().min(1).max(500).optional();

export interface Receipt {
  batch_id: number;
  rows: number;
}

const RECEIPT = { batch_id: batches.id, rows: batches.rows };

/** Stores rows for the next check. A repeat of the same key stores nothing, and gets the first one's receipt. */
export async function addBatch(ctx: Context, name: string, upload: Upload, key?: string): Promise<Receipt> {
  permit(ctx, "ingest");
  const model = await getTabularModel(ctx, name);
  await getReference(ctx, model);
  const earlier = await findReceipt(ctx, model, key);
  if (earlier) return earlier;

  const { receipt, unneeded } = await withStored(
    ctx,
    model,
    { ...upload, options: readOptionsOf(model) },
    async (stored) => {
      requireKnownColumn(model, stored);
      const logged = await peekAtVersion(ctx, model, stored.path);
      return write(ctx, async (tx) => {
        const raced = await findReceipt(tx, model, key);
        if (raced) return { receipt: raced, unneeded: [stored.path] };
        const [receipt] = await tx.db
          .insert(batches)
          .values({ model_id: model.id, idempotency_key: key, rows: stored.rows, created_at: tx.now })
          .returning(RECEIPT);
        const fileId = stored.rows > 0 ? await addRowFile(tx, model, "batch", stored) : null;
        await upload.alongside?.(tx, fileId);
        await audit(tx, "batch.added", model.name, { ...receipt });
        if (logged) await heedLoggedVersion(tx, model, logged);
        return { receipt, unneeded: stored.rows > 0 ? [] : [stored.path] };
      });
    },
  );
  await discardFiles(ctx, unneeded);
  return receipt;
}

async function findReceipt({ db }: Reader, model: Model, key?: string): Promise<Receipt | undefined> {
  if (key === undefined) return undefined;
  return db
    .select(RECEIPT)
    .from(batches)
    .where(and(eq(batches.model_id, model.id), eq(batches.idempotency_key, key)))
    .get();
}

/** Some absent columns are a finding for the check. With all absent, this is another table, or no table. */
function requireKnownColumn(model: Model, { schema, rows }: Stored): void {
  const known = new Set(model.schema?.map(({ name }) => name));
  if (schema.some(({ name }) => known.has(name)) || (rows === 0 && schema.length === 0)) return;
  throw new DriftpenError("invalid_input", `The batch has none of the reference's columns. ${describeColumns(schema)}`);
}
