import { getInvestigation } from "@/lib/features/investigations/queries";
import type { Model } from "@/lib/features/models/queries";
import type { Tx } from "@/lib/platform/db/write";
import { closeApproval } from "./close";
import { findPendingApproval } from "./queries";

/** Withdraws the question that is open for a model, if there is one. */
export async function supersedeApproval(tx: Tx, model: Pick<Model, "id">, why: string): Promise<void> {
  const open = await findPendingApproval(tx, model.id);
  if (open) await closeApproval(tx, await getInvestigation(tx, open.thread_id), "superseded", why);
}
