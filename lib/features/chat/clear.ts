import { eq } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { getLlm } from "@/lib/features/probes/queries/llms";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { chatTurns } from "@/lib/platform/db/schema/llms";
import { write } from "@/lib/platform/db/write";

export function clearChat(ctx: Context, name: string): Promise<{ deleted: number }> {
  permit(ctx, "manage");
  return write(ctx, async (tx) => {
    const { id } = await getLlm(tx, name);
    const { rowsAffected: deleted } = await tx.db.delete(chatTurns).where(eq(chatTurns.model_id, id));
    await audit(tx, "chat.cleared", name, { deleted });
    return { deleted };
  });
}
