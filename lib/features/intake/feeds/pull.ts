import { DriftpenError, isDriftpenError, isTemporary, messageOf } from "@/lib/core/errors";
import { clearIncident, recordIncident } from "@/lib/features/alerts/incidents";
import { type Feed, isFeed, listFeeds, outageKey } from "@/lib/features/intake/queries/feeds";
import type { Model } from "@/lib/features/models/queries/models";
import type { Schedule } from "@/lib/features/models/queries/schedules";
import { MINUTE } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { feeds } from "@/lib/platform/db/schema/sources";
import { write } from "@/lib/platform/db/write";
import { Postponed } from "@/lib/platform/jobs/postponed";
import type { Database } from "@/lib/platform/sources/database";
import { withSource } from "@/lib/platform/sources/open";
import { Overtaken } from "./advance";
import { countsFrom } from "./plan-reading";
import { asReadBy, isSummarised, selectFed } from "./reading";
import { reportUnread } from "./unread";

interface Occasion {
  schedule?: Schedule;
  signal?: AbortSignal;
}

/** A feed could not be read, and that is an incident already. */
class FeedFailure extends DriftpenError {}

const RETRY_MS = 5 * MINUTE;

/** Brings in what is new in a model's sources. A failure stops the check, so it never reads as stable. */
export async function pullFeeds(ctx: Context, model: Model, occasion: Occasion = {}): Promise<void> {
  for (const feed of await listFeeds(ctx, model)) {
    try {
      await drain(ctx, model, feed, occasion);
      await noteOutcome(ctx, model, feed, null);
    } catch (error) {
      occasion.signal?.throwIfAborted();
      const message = `The ${feed.kind} of ${model.name} could not be read from ${feed.table}. ${messageOf(error)}`;
      await noteOutcome(ctx, model, feed, message);
      throw new FeedFailure(isDriftpenError(error) && !isTemporary(error) ? "conflict" : "unavailable", message);
    }
  }
}

/** Gives whether the check may go on. After an outage it is made as soon as the source is back. */
export async function pullOnSchedule(ctx: Context, model: Model, occasion: Occasion): Promise<boolean> {
  try {
    await pullFeeds(ctx, model, occasion);
    return true;
  } catch (error) {
    if (!(error instanceof FeedFailure)) throw error;
    if (error.code === "unavailable") throw new Postponed(RETRY_MS, error.message);
    return false;
  }
}

/** Reads a feed to its end. If another reading commits first, it goes on from where that one got to. */
async function drain(ctx: Context, model: Model, { kind }: Feed, occasion: Occasion): Promise<void> {
  for (;;) {
    const feed = (await listFeeds(ctx, model)).find((other) => other.kind === kind);
    if (!feed) return;
    try {
      return await withSource(
        ctx.config,
        feed.source,
        (database) => read(ctx, model, feed, asReadBy(model, database), occasion),
        occasion.signal,
      );
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}

/** What it imports brings DuckDB with it, which a server with no source is spared. */
async function read(ctx: Context, model: Model, feed: Feed, database: Database, { schedule }: Occasion): Promise<void> {
  const reading = {
    table: await selectFed(database, model, feed),
    now: new Date(+ctx.clock() + 1).toISOString(),
    from: countsFrom(feed, ctx.clock()),
  };
  const advanced = isSummarised(database, feed.kind)
    ? await (await import("./read-window")).readWindows(ctx, model, feed, reading, schedule)
    : await (await import("./read-rows")).readNewRows(ctx, model, feed, reading);
  await reportUnread(ctx, model, advanced, reading);
}

function noteOutcome(ctx: Context, model: Model, feed: Feed, error: string | null): Promise<unknown> {
  const key = outageKey(feed);
  return write(ctx, async (tx) => {
    const { rowsAffected } = await tx.db
      .update(feeds)
      .set(error ? { error } : { error, read_at: tx.now })
      .where(isFeed(feed));
    if (!error || rowsAffected === 0) return clearIncident(tx, key);
    const incident = { key, description: error, source: feed.source, model_name: model.name };
    return recordIncident(tx, { ...incident, kind: "source", severity: "high" });
  });
}
