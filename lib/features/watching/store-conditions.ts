import { sql } from "drizzle-orm";
import { urgencyOf } from "@/lib/core/models/condition";
import { MINUTE, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { conditions } from "@/lib/platform/db/schema/conditions";
import { write } from "@/lib/platform/db/write";
import { listConditions } from "./queries/conditions";

/** Shorter than a scheduled run may be late, or a model that runs often would never be sure of its condition. */
const HOLDS_MS = 10 * MINUTE;
const RENEW_BEFORE_MS = 2 * MINUTE;
const MODELS_A_COMMIT = 500;

/**
 * Stores the conditions that are void or about to end, so that a view of the fleet need not work them out. With no
 * write, time can only make a model stale. So a condition that is the same at both ends of a stretch holds throughout.
 */
export async function storeConditions(ctx: Context): Promise<void> {
  const { due } = await ctx.db.get<{ due: string }>(sql`select json_group_array(model_id) as due from ${conditions}
    where holds_until < ${shiftTime(ctx.clock(), RENEW_BEFORE_MS)}`);
  for (const ids: number[] = JSON.parse(due); ids.length > 0;) {
    const which = sql`models.id in (select value from json_each(${JSON.stringify(ids.splice(0, MODELS_A_COMMIT))}))`;
    await write(ctx, async (tx) => {
      const until = shiftTime(tx.now, HOLDS_MS);
      const later = await listConditions(tx, which, new Date(until));
      const ends = new Map(later.map(({ id, condition }) => [id, condition]));
      const lasting = (await listConditions(tx, which, new Date(tx.now)))
        .filter(({ id, condition }) => ends.get(id) === condition)
        .map(({ id, name, condition }) => [id, name, condition, urgencyOf(condition)]);
      await tx.db.run(sql`replace into ${conditions} (model_id, name, condition, urgency, holds_until)
        select value ->> 0, value ->> 1, value ->> 2, value ->> 3, ${until} from json_each(${JSON.stringify(lasting)})`);
    });
  }
}
