import { nameKey } from "@/lib/core/checks/column-kinds";
import { addBatch } from "@/lib/features/datasets/add-batch";
import { addLabels, labelColumnsOf } from "@/lib/features/datasets/add-labels";
import { listRowFiles } from "@/lib/features/datasets/queries";
import { addRowFile } from "@/lib/features/datasets/store";
import type { Model } from "@/lib/features/models/queries";
import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "@/lib/platform/db/write";
import { dataPath, keepFiles } from "@/lib/platform/files";
import { copyRows } from "@/lib/platform/sources/copy";
import type { RemoteColumn } from "@/lib/platform/sources/database";
import { narrowToDays, tallyDays } from "@/lib/platform/sources/days";
import { findColumn, getColumn, narrow, type Selection } from "@/lib/platform/sources/select";
import { siftUnseen } from "@/lib/platform/sources/unseen";
import { quoteName } from "@/lib/platform/sql";
import { withScratch } from "@/lib/platform/tables/scratch";
import { advance } from "./advance";
import { forgetSeen } from "./attach";
import { planReading } from "./plan-reading";
import { type Feed, isSeenIn } from "./queries";

/** Copies the days that have changed since the last reading, and stores the rows of theirs that are new. */
export async function readNewRows(ctx: Context, model: Model, feed: Feed, table: Selection): Promise<void> {
  const time = getColumn(table.columns, feed.time);
  const isLabels = feed.kind === "labels";
  const kept = isLabels
    ? labelColumnsOf(model).map((name) => getColumn(table.columns, name))
    : columnsToKeep(model, table);
  const columns = [...new Set([...kept, time])];
  // A row from the future waits for its time, or it would take the watermark past rows that are yet to come.
  const past = narrow(table, { since: feed.watermark, until: new Date(+ctx.clock() + 1).toISOString() });
  const due = { ...past, columns, from: past.from + (isLabels ? ` AND ${quoteName(kept[1].name)} IS NOT NULL` : "") };
  const identity = identityOf(model, feed, columns);
  // A corrected label changes neither a day's count nor its newest time, and a date has no newest time.
  const summed = isLabels ? kept : columns.filter(({ name }) => time.kind === "date" && name === identity.id);
  // Counted before the copy, so a row that commits between the two makes its day change again.
  const plan = planReading(feed, await tallyDays(due, time, summed));
  if (!plan) return;
  const { changed, consulted, renewed, untouched, watermark } = plan;
  const seenFiles = await listRowFiles(ctx, model, "seen", isSeenIn(consulted));
  const seen = consulted.flatMap(({ day, seen_file_id }) =>
    seenFiles.filter(({ id }) => id === seen_file_id).map(({ path }) => ({ day, path: dataPath(ctx, path) })),
  );

  await withScratch(async (scratch) => {
    const [copy, unseen] = [scratch(), scratch()];
    await copyRows(narrowToDays(due, time, changed), copy, { id: model.columns.id });
    const { paths, result: rows } = await keepFiles(ctx, model.id, "parquet", renewed.length, (destinations) =>
      siftUnseen({
        copy,
        seen,
        ...identity,
        // A label may be corrected back to what it was.
        remembersAbsent: !isLabels,
        kept: kept.map(({ name }) => name),
        time: time.name,
        destinations: { unseen, seen: renewed.map(({ day }, index) => ({ day, path: destinations[index] })) },
      }),
    );

    async function alongside(tx: Tx): Promise<void> {
      const days = [...untouched];
      for (const [index, tally] of renewed.entries()) {
        const keys = { path: paths[index], rows: 0, schema: [], first_time: null, last_time: null };
        days.push({ ...tally, seen_file_id: await addRowFile(tx, model, "seen", keys) });
      }
      await advance(tx, feed, { watermark, days });
      await forgetSeen(
        tx,
        feed.days.filter((day) => !untouched.includes(day)),
      );
    }
    if (rows === 0) await write(ctx, alongside);
    else await (isLabels ? addLabels : addBatch)(ctx, model.name, { path: unseen, alongside });
  });
}

/** A label's id comes again with each correction, and a row is the same row once its label is filled in. */
function identityOf({ columns: roles }: Model, feed: Feed, columns: RemoteColumn[]): { id?: string; cells: string[] } {
  const ofRows = (role?: string): RemoteColumn | undefined =>
    feed.kind === "rows" && role ? findColumn(columns, role) : undefined;
  const label = ofRows(roles.label);
  return { id: ofRows(roles.id)?.name, cells: columns.filter((column) => column !== label).map(({ name }) => name) };
}

/** The column that a table is read by would be a finding in each window, if the reference lacks it. */
export function columnsToKeep({ schema, columns: roles }: Model, { columns, time }: Selection): RemoteColumn[] {
  const known = new Set([roles.time ?? "", ...(schema ?? []).map(({ name }) => name)].map(nameKey));
  return columns.filter((column) => column !== time || known.has(nameKey(column.name)));
}
