import { periodAround, type Span } from "@/lib/core/schedules/periods";
import { addBatch } from "@/lib/features/datasets/add-batch";
import { getReference } from "@/lib/features/datasets/queries";
import { readOptionsOf } from "@/lib/features/datasets/reading";
import { recordIncident } from "@/lib/features/incidents/record";
import type { Model } from "@/lib/features/models/queries";
import type { Schedule } from "@/lib/features/schedules/queries";
import { DAY, MINUTE } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { clusterWindows } from "@/lib/platform/db/schema/sources";
import type { Tx } from "@/lib/platform/db/write";
import { dataPath } from "@/lib/platform/files";
import { allRows } from "@/lib/platform/sources/database";
import { fetchTable } from "@/lib/platform/sources/fetch";
import { getColumn, narrow, type Selection } from "@/lib/platform/sources/select";
import { quoteName } from "@/lib/platform/sql";
import { withScratch } from "@/lib/platform/tables/scratch";
import { advance } from "./advance";
import { findLateRows, tallyRecentDays } from "./late-rows";
import type { Feed } from "./queries";
import { columnsToKeep } from "./read-rows";

/** Has a cluster summarise the next window, and stores that with its sample. Gives whether another may be due. */
export async function readNextWindow(
  ctx: Context,
  model: Model,
  feed: Feed,
  table: Selection,
  schedule?: Schedule,
): Promise<boolean> {
  const next = await findNextWindow(ctx, feed, table, schedule);
  if (!next) return false;
  const { period } = next;
  const watermark = new Date(next.end).toISOString();
  const selection = {
    ...narrow(table, { since: feed.watermark, until: watermark }),
    columns: columnsToKeep(model, table),
  };
  const prepared = dataPath(ctx, (await getReference(ctx, model)).path);
  const late = await findLateRows(model, feed, table);
  const days = await tallyRecentDays(feed, table, watermark);

  await withScratch(async (scratch) => {
    const path = scratch();
    const summary = await fetchTable(selection, path, {
      id: model.columns.id,
      options: { ...readOptionsOf(model), ignore: model.columns.ignore },
      reference: () => ctx.compute("outlinePrepared", { prepared }),
    });
    async function alongside(tx: Tx, file_id: number | null): Promise<void> {
      await advance(tx, feed, { watermark, days });
      if (late) await recordIncident(tx, late);
      if (file_id !== null) await tx.db.insert(clusterWindows).values({ file_id, period, summary });
    }
    await addBatch(ctx, model.name, { path, alongside });
  });
  return period !== undefined;
}

/** A summary cannot take a late row in, so a window is cut only once its rows' lateness has passed. */
async function findNextWindow(
  ctx: Context,
  feed: Feed,
  table: Selection,
  schedule?: Schedule,
): Promise<{ end: number; period?: Span } | null> {
  const time = getColumn(table.columns, feed.time);
  // Rows with today's date keep coming until midnight.
  const settled = +ctx.clock() - feed.lateness_minutes * MINUTE;
  const until = time.kind === "date" ? Math.floor(settled / DAY) * DAY : settled;
  const { from } = narrow(table, { since: feed.watermark, until: new Date(until).toISOString() });
  const ends = ["min", "max"].map((end) => `to_unixtime(${end}(${quoteName(time.name)})) * 1000`);
  const [[first, last]] = await allRows<(number | null)[]>(table.database, `SELECT ${ends} FROM ${from}`);
  if (first === null || last === null) return null;
  if (schedule?.window.by !== "time") return { end: Math.min(until, Math.round(last) + 1) };
  const period = periodAround(Math.floor(first), schedule.window.period, schedule.time_zone);
  return period.end <= until ? { end: period.end, period } : null;
}
