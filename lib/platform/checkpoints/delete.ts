import { eq } from "drizzle-orm";
import { checkpoints, checkpointValues, checkpointWrites } from "@/lib/platform/db/schema/checkpoints";
import type { Tx } from "@/lib/platform/db/write";

export async function deleteCheckpoints(tx: Tx, threadId: string): Promise<void> {
  for (const table of [checkpoints, checkpointValues, checkpointWrites]) {
    await tx.db.delete(table).where(eq(table.thread_id, threadId));
  }
}
