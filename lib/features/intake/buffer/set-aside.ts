// Buffered uploads that the model has changed under. They were acknowledged, so they are kept as they were sent.
import { and, eq, inArray } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { counted } from "@/lib/core/words";
import { clearIncident, recordIncident } from "@/lib/features/alerts/incidents";
import { countRows, idsOf } from "@/lib/features/intake/queries/files";
import { getModel, type Model } from "@/lib/features/models/queries/models";
import type { Context, Reader } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import { batches, labelFiles } from "@/lib/platform/db/schema/datasets";
import { type Tx, write } from "@/lib/platform/db/write";

type Group = typeof bufferedGroups.$inferSelect;

export const SET_ASIDE = { batch: "refused", labels: "refused_labels" } as const;

export function setAside(
  ctx: Context,
  model: Model,
  { id, kind, receipts }: Pick<Group, "id" | "kind" | "receipts">,
  reason: string,
): Promise<unknown> {
  const which = `${kind === "batch" ? "batches" : "label files"} ${receipts[0].id} to ${receipts[receipts.length - 1].id}`;
  const unread = `${counted(countRows(receipts), "row")} of ${which} can no longer be read, and are in no check.`;
  return write(ctx, async (tx) => {
    await tx.db
      .update(bufferedGroups)
      .set({ kind: kind === "batch" ? SET_ASIDE.batch : SET_ASIDE.labels })
      .where(eq(bufferedGroups.id, id));
    return recordIncident(tx, {
      key: `unread_buffer:${id}`,
      kind: "check",
      severity: "high",
      source: "upload",
      model_name: model.name,
      description: `${unread} ${reason} They are kept, under Send data.`,
    });
  });
}

export function listSetAside({ db }: Reader, model: Model): Promise<Group[]> {
  const isSetAside = inArray(bufferedGroups.kind, Object.values(SET_ASIDE));
  return db
    .select()
    .from(bufferedGroups)
    .where(and(eq(bufferedGroups.model_id, model.id), isSetAside))
    .orderBy(bufferedGroups.id);
}

/** As they were sent. They may hold users' words, so not every reader sees them. */
export async function readSetAside(
  ctx: Context,
  name: string,
): Promise<Record<"rows" | "labels", Record<string, unknown>[]>> {
  permit(ctx, "manage");
  const groups = await listSetAside(ctx, await getModel(ctx, name));
  const rowsOf = (wanted: Group["kind"]): Record<string, unknown>[] =>
    groups.flatMap(({ kind, json }) => (kind === wanted ? JSON.parse(`[${json}]`) : []));
  return { rows: rowsOf(SET_ASIDE.batch), labels: rowsOf(SET_ASIDE.labels) };
}

export async function discardSetAside(ctx: Context, name: string): Promise<{ discarded_rows: number }> {
  permit(ctx, "manage");
  return write(ctx, async (tx) => {
    const model = await getModel(tx, name);
    const groups = await listSetAside(tx, model);
    for (const group of groups) await forgetGroup(tx, group);
    const discarded = { discarded_rows: countRows(groups) };
    if (groups.length > 0) await audit(tx, "set_aside.discarded", model.name, discarded);
    return discarded;
  });
}

/** Its receipts go too, since no stored row bears them. */
export async function forgetGroup(tx: Tx, { id, kind, receipts }: Group): Promise<void> {
  await tx.db.delete(bufferedGroups).where(eq(bufferedGroups.id, id));
  const ids = idsOf(receipts);
  await (kind === SET_ASIDE.labels
    ? tx.db.update(labelFiles).set({ removed_at: tx.now }).where(inArray(labelFiles.id, ids))
    : tx.db.update(batches).set({ removed_at: tx.now, idempotency_key: null }).where(inArray(batches.id, ids)));
  await clearIncident(tx, `unread_buffer:${id}`);
}
