import { auditTrail } from "./schema/audit";
import type { Tx } from "./write";

/** Records who made a change, in the commit that makes it. `action` reads as `noun.verb`: "model.created". */
export async function audit(
  tx: Tx,
  action: string,
  modelName: string | null,
  detail: Record<string, unknown> = {},
): Promise<void> {
  await tx.db
    .insert(auditTrail)
    .values({ at: tx.now, actor: tx.actor.name, channel: tx.actor.channel, action, model_name: modelName, detail });
}
