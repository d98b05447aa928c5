import { randomUUID } from "node:crypto";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { FeedInput, FeedKind } from "@/lib/core/sources/inputs";
import { labelColumnsOf } from "@/lib/features/datasets/add-labels";
import { getTabularModel } from "@/lib/features/datasets/store";
import { clearIncident } from "@/lib/features/incidents/record";
import { getModel } from "@/lib/features/models/queries";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import { type FeedDay, feeds } from "@/lib/platform/db/schema/sources";
import { type Tx, write } from "@/lib/platform/db/write";
import { withSource } from "@/lib/platform/sources/open";
import { getColumn, select } from "@/lib/platform/sources/select";
import { type Feed, isFeed, isSeenIn, lateRowsKey, outageKey } from "./queries";

/** Copied rows are looked for this long, which delays none of them. Rows that a cluster summarises wait it out. */
const LATENESS_MINUTES = { copied: 30 * 24 * 60, summarised: 60 };

/** Has a table read before each check. Attached again with no `since`, the same table goes on where it was. */
export async function attachFeed(ctx: Context, name: string, kind: FeedKind, input: FeedInput): Promise<Feed> {
  permit(ctx, "manage");
  const model = await getTabularModel(ctx, name);
  const { source, table, since, time = model.columns.time } = input;
  if (time === undefined)
    throw new DriftpenError("invalid_input", "Give `time`: the column that says when a row was written.");
  const needed = kind === "labels" ? labelColumnsOf(model) : [];
  const { columns, database } = await withSource(ctx.config, source, (database) => select(database, { table, time }));
  for (const column of needed) getColumn(columns, column);
  const isSummarised = kind === "rows" && database.sampleRows !== null;
  const lateness_minutes = input.lateness_minutes ?? LATENESS_MINUTES[isSummarised ? "summarised" : "copied"];

  return write(ctx, async (tx) => {
    const place = { model_id: model.id, kind };
    const before = await removeFeed(tx, place);
    const goesOn = before?.source === source && before.table === table && before.time === time ? before : undefined;
    if (!goesOn) await forgetSeen(tx, before?.days);
    // Rows that a new `since` passes over are not late.
    const days = isSummarised && since ? [] : goesOn?.days;
    const progress = { ...goesOn, days, watermark: since ?? goesOn?.watermark, revision: randomUUID(), error: null };
    await audit(tx, "source.attached", name, { kind, ...input });
    return tx.db
      .insert(feeds)
      .values({ ...progress, ...place, source, table, time, lateness_minutes })
      .returning()
      .get();
  });
}

/** The rows that were read stay. */
export function detachFeed(ctx: Context, name: string, kind: FeedKind): Promise<void> {
  permit(ctx, "manage");
  return write(ctx, async (tx) => {
    const removed = await removeFeed(tx, { model_id: (await getModel(tx, name)).id, kind });
    await forgetSeen(tx, removed?.days);
    if (removed) await audit(tx, "source.detached", name, { kind, source: removed.source, table: removed.table });
  });
}

/** The files themselves are left for the sweep, since another reading may have them open. */
export async function forgetSeen(tx: Tx, days: FeedDay[] = []): Promise<void> {
  await tx.db.delete(rowFiles).where(isSeenIn(days));
}

async function removeFeed(tx: Tx, place: Pick<Feed, "model_id" | "kind">): Promise<Feed | undefined> {
  await clearIncident(tx, outageKey(place));
  await clearIncident(tx, lateRowsKey(place));
  return tx.db.delete(feeds).where(isFeed(place)).returning().get();
}
