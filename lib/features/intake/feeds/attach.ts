import { randomUUID } from "node:crypto";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { FeedInput, FeedKind } from "@/lib/core/sources/inputs";
import { clearIncident } from "@/lib/features/alerts/incidents";
import {
  describeFeed,
  type Feed,
  type FeedStatus,
  isFeed,
  outageKey,
  unreadKey,
} from "@/lib/features/intake/queries/feeds";
import { getTabularModel } from "@/lib/features/intake/store";
import { findModel, getModel, type Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { feeds } from "@/lib/platform/db/schema/sources";
import { type Tx, write } from "@/lib/platform/db/write";
import { getSource, withSource } from "@/lib/platform/sources/open";
import { engineOf } from "@/lib/platform/sources/settings";
import {
  forgetUnusedKeys,
  hasRead,
  isByTime,
  keepPlace,
  listPlaces,
  type Place,
  type Progress,
  progressOf,
  recogniseTable,
  removePlaces,
} from "./places";
import { latest } from "./plan-reading";
import { selectFed } from "./reading";

/** Copied rows are looked for this long at every reading, which delays none of them. Summarised rows wait it out. */
const LATENESS_MINUTES = { copied: 30 * 24 * 60, summarised: 60 };

export type Fed = Pick<Model, "name" | "kind" | "columns">;

/** Has a table read before each check. It goes on where an earlier feed of it stopped, or a reference from it ended. */
export async function attachFeed(ctx: Context, name: string, kind: FeedKind, input: FeedInput): Promise<FeedStatus> {
  permit(ctx, "manage");
  const model = await getTabularModel(ctx, name);
  return write(ctx, await prepareFeed(ctx, model, kind, input));
}

/** Looks at the table, and gives the step that attaches it. The model need not be stored until that step. */
export async function prepareFeed(
  ctx: Context,
  planned: Fed,
  kind: FeedKind,
  input: FeedInput,
): Promise<(tx: Tx) => Promise<FeedStatus>> {
  const { name } = planned;
  const { source, table, since, time, lateness_minutes } = completeFeed(ctx, planned, kind, input);
  const stored = await findModel(ctx, name);
  const isOfTable = await withSource(ctx.config, source, async (database) => {
    await selectFed(database, planned, { kind, table, time });
    return stored ? recogniseTable(ctx, stored, database, input) : () => false;
  });

  return async (tx) => {
    const model = await getModel(tx, name);
    const slot = { model_id: model.id, kind };
    const before = await removeFeed(tx, slot);
    const places = (await listPlaces(tx, model)).filter((place) => place.kind === kind && isOfTable(place));
    const progress = resume(places, time, since);
    // Only a reading can tell that a table which failed is well again.
    const standing = before && isOfTable(before) ? { error: before.error, rows_seen_at: before.rows_seen_at } : {};
    if (!standing.error) await clearIncident(tx, outageKey(slot));
    const [feed] = await tx.db
      .insert(feeds)
      .values({ ...progress, ...standing, ...slot, source, table, time, lateness_minutes, revision: randomUUID() })
      .returning();
    await removePlaces(tx, places);
    await forgetUnusedKeys(tx, model);
    await audit(tx, "source.attached", name, { kind, ...input });
    return describeFeed(feed);
  };
}

/** A feed as it would be stored, in the place of `attached`. */
export function completeFeed(
  { config }: Context,
  model: Fed,
  kind: FeedKind,
  input: FeedInput,
  attached?: Feed,
): FeedInput & Pick<Feed, "time" | "lateness_minutes"> {
  const { source, table, time = model.columns.time } = input;
  if (time === undefined) {
    throw new DriftpenError("invalid_input", "Choose the time column, which says when each row was written.");
  }
  const isSummarised = kind === "rows" && model.kind !== "traffic" && engineOf(getSource(config, source)) === "trino";
  const { lateness_minutes = LATENESS_MINUTES[isSummarised ? "summarised" : "copied"] } = input;
  const goesOn = attached?.source === source && attached.table === table && isByTime(attached, time);
  const since = goesOn ? (resume([attached], time, input.since).since ?? undefined) : input.since;
  return { source, table, time, since, lateness_minutes };
}

/** The rows that were read stay, and so does the feed's place in its table. */
export function detachFeed(ctx: Context, name: string, kind: FeedKind): Promise<void> {
  permit(ctx, "manage");
  return write(ctx, async (tx) => {
    const slot = { model_id: (await getModel(tx, name)).id, kind };
    const removed = await removeFeed(tx, slot);
    await clearIncident(tx, outageKey(slot));
    if (removed) await audit(tx, "source.detached", name, { kind, source: removed.source, table: removed.table });
  });
}

function resume(places: (Place | Feed)[], time: string, since: string | undefined): Partial<Progress> {
  const place = places.find((other) => isByTime(other, time));
  if (!place) {
    const other = places.find((other) => other.kind === "rows" && hasRead(other));
    if (!other || since) return { since };
    throw new DriftpenError(
      "conflict",
      `${other.table} has been read by \`${other.time}\`. To read it by \`${time}\` and take no row twice, say from when.`,
    );
  }
  if (since === undefined) return progressOf(place);
  if (!hasRead(place)) return { since };
  // Before a watermark, rows that were read cannot be told from the others, so the feed cannot go back.
  return { ...progressOf(place), since: place.watermark === null ? since : latest(since, place.since) };
}

async function removeFeed(tx: Tx, slot: Pick<Feed, "model_id" | "kind">): Promise<Feed | undefined> {
  await clearIncident(tx, unreadKey(slot));
  const [feed] = await tx.db.delete(feeds).where(isFeed(slot)).returning();
  if (feed) await keepPlace(tx, feed);
  return feed;
}
