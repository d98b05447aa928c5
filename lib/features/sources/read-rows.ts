import { eq } from "drizzle-orm";
import { nameKey } from "@/lib/core/checks/column-kinds";
import { addBatch } from "@/lib/features/datasets/add-batch";
import { addLabels, labelColumnsOf } from "@/lib/features/datasets/add-labels";
import { listRowFiles } from "@/lib/features/datasets/queries";
import { addRowFile, pathsOf } from "@/lib/features/datasets/store";
import type { Model } from "@/lib/features/models/queries";
import { MINUTE } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { rowFiles } from "@/lib/platform/db/schema/datasets";
import type { Tx } from "@/lib/platform/db/write";
import { discardFiles, keepFile } from "@/lib/platform/files";
import { copyRows } from "@/lib/platform/sources/copy";
import type { RemoteColumn } from "@/lib/platform/sources/database";
import { findColumn, getColumn, narrow, type Selection } from "@/lib/platform/sources/select";
import { siftUnseen } from "@/lib/platform/sources/unseen";
import { quoteName } from "@/lib/platform/sql";
import { withScratch } from "@/lib/platform/tables/scratch";
import { advance } from "./advance";
import { forgetSeen } from "./attach";
import type { Feed } from "./queries";

/** Reads every row from the watermark on, and stores those that are new. */
export async function readNewRows(ctx: Context, model: Model, feed: Feed, table: Selection): Promise<void> {
  const time = getColumn(table.columns, feed.time);
  const isLabels = feed.kind === "labels";
  const kept = isLabels
    ? labelColumnsOf(model).map((name) => getColumn(table.columns, name))
    : columnsToKeep(model, table);
  // A row from the future waits for its time, or it would take the watermark past rows that are yet to come.
  const due = narrow(table, { since: feed.watermark, until: new Date(+ctx.clock() + 1).toISOString() });
  const from = isLabels ? `${due.from} AND ${quoteName(kept[1].name)} IS NOT NULL` : due.from;
  const columns = [...new Set([...kept, time])];
  const { id } = model.columns;
  const [seen = null] = pathsOf(ctx, await listRowFiles(ctx, model, "seen", eq(rowFiles.id, feed.seen_file_id ?? 0)));

  await withScratch(async (scratch) => {
    const [copy, unseen] = [scratch(), scratch()];
    await copyRows({ ...due, from, columns }, copy, { id });
    const { path, result } = await keepFile(ctx, model.id, "parquet", (destination) =>
      siftUnseen({
        copy,
        seen,
        columns: columns.map(({ name }) => name),
        kept: kept.map(({ name }) => name),
        time: time.name,
        // A label's id comes again with each correction.
        id: id && !isLabels ? findColumn(columns, id)?.name : undefined,
        watermark: feed.watermark,
        lateness_ms: feed.lateness_minutes * MINUTE,
        destinations: { unseen, seen: destination },
      }),
    );
    if (result.rows === 0) return discardFiles(ctx, [path]);

    async function alongside(tx: Tx): Promise<void> {
      const keys = { path, rows: 0, schema: [], first_time: null, last_time: null };
      await advance(tx, feed, { watermark: result.watermark, seen_file_id: await addRowFile(tx, model, "seen", keys) });
      await forgetSeen(tx, feed);
    }
    await (isLabels ? addLabels : addBatch)(ctx, model.name, { path: unseen, alongside });
  });
}

/** The column that a table is read by would be a finding in each window, if the reference lacks it. */
export function columnsToKeep({ schema, columns: roles }: Model, { columns, time }: Selection): RemoteColumn[] {
  const known = new Set([roles.time ?? "", ...(schema ?? []).map(({ name }) => name)].map(nameKey));
  return columns.filter((column) => column !== time || known.has(nameKey(column.name)));
}
