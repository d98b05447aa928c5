import { writeFile } from "node:fs/promises";
import { eq } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import type { Context } from "@/lib/platform/context";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import type { Tx } from "@/lib/platform/db/write";
import { withScratch } from "@/lib/platform/tables/scratch";
import { addBatch } from "./add-batch";
import { addLabels } from "./add-labels";
import { forgetGroup, listSetAside, SET_ASIDE } from "./buffer/set-aside";
import { getTabularModel } from "./store";

export interface Recovered {
  recovered_rows: number;
  /** Why the others are still set aside. */
  refusals: string[];
}

/** Sends what was set aside again, as any upload is sent, so a row that has come since counts once. */
export async function recoverRows(ctx: Context, name: string): Promise<Recovered> {
  permit(ctx, "manage");
  const refusals = new Set<string>();
  let recovered_rows = 0;
  for (const group of await listSetAside(ctx, await getTabularModel(ctx, name))) {
    async function alongside(tx: Tx): Promise<void> {
      if ((await tx.db.$count(bufferedGroups, eq(bufferedGroups.id, group.id))) === 0)
        throw new DriftpenError("conflict", "Some were read again or discarded meanwhile.");
      await forgetGroup(tx, group);
    }
    try {
      await withScratch(async (scratch) => {
        const path = scratch();
        await writeFile(path, `[${group.json}]`);
        await (group.kind === SET_ASIDE.labels ? addLabels : addBatch)(ctx, name, { path, alongside });
      });
      recovered_rows += group.rows;
    } catch (error) {
      if (!isDriftpenError(error) || !["invalid_input", "conflict"].includes(error.code)) throw error;
      refusals.add(error.message);
    }
  }
  return { recovered_rows, refusals: [...refusals] };
}
