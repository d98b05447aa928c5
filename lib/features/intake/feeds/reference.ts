import { eq } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { ReferenceInput } from "@/lib/core/sources/inputs";
import { listFeeds } from "@/lib/features/intake/queries/feeds";
import { referenceOptionsOf, setReference } from "@/lib/features/intake/set-reference";
import { getTabularModel } from "@/lib/features/intake/store";
import type { Model, ModelWithVersions } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { batches } from "@/lib/platform/db/schema/datasets";
import { feedPlaces } from "@/lib/platform/db/schema/sources";
import type { Tx } from "@/lib/platform/db/write";
import { keepFile } from "@/lib/platform/files";
import type { Database } from "@/lib/platform/sources/database";
import { type DayTally, UNTIMED } from "@/lib/platform/sources/days";
import type { Fetched } from "@/lib/platform/sources/fetch";
import { withSource } from "@/lib/platform/sources/open";
import { byTime, isTime, narrow, type Selection, select } from "@/lib/platform/sources/select";
import { type Scratch, withScratch } from "@/lib/platform/tables/scratch";
import { advance } from "./advance";
import {
  addKeys,
  forgetUnusedKeys,
  hasRead,
  isByTime,
  listPlaces,
  type Place,
  type Progress,
  recogniseTable,
  removePlaces,
} from "./places";
import { addCounts } from "./plan-reading";
import { asReadBy, isSummarised, layoutOf, namesOf, tallyCopied } from "./reading";

/** A reference's rows, by one of its table's time columns. */
interface Extent {
  time: string;
  days: DayTally[];
  /** The file of their keys, if they were copied. */
  keys?: string;
}

/** As an upload of those rows would. A feed of the same table then leaves them out. */
export async function setReferenceFromSource(
  ctx: Context,
  name: string,
  input: ReferenceInput,
  signal?: AbortSignal,
): Promise<ModelWithVersions> {
  permit(ctx, "manage");
  const model = await getTabularModel(ctx, name);
  return withScratch(async (scratch) => {
    const { path, summary, extents, isOfTable } = await withSource(
      ctx.config,
      input.source,
      async (database) => ({
        ...(await fetchReference(ctx, model, await selectReference(database, model, input), scratch)),
        isOfTable: await recogniseTable(ctx, model, database, input),
      }),
      signal,
    );
    const alongside = (tx: Tx, referenceId: number | null): Promise<void> =>
      markEnd(tx, model, { ...input, referenceId, extents, isOfTable });
    return setReference(ctx, name, { path, summary, alongside });
  });
}

async function selectReference(database: Database, model: Model, input: ReferenceInput): Promise<Selection> {
  const { time = model.columns.time } = input;
  if (time === undefined && (input.since || input.until)) {
    throw new DriftpenError("invalid_input", "To take only the rows of a period, choose the time column.");
  }
  const table = await select(asReadBy(model, database), input.table);
  return time === undefined ? table : narrow(byTime(table, time), input);
}

/** What it imports brings DuckDB with it, which a server with no source is spared. */
async function fetchReference(
  ctx: Context,
  model: Model,
  rows: Selection,
  scratch: Scratch,
): Promise<Fetched & { extents: Extent[] }> {
  const { fetchTable } = await import("@/lib/platform/sources/fetch");
  // A feed may go by any of them.
  const layouts = rows.columns.filter(isTime).map((time) => layoutOf(model, "rows", { ...rows, time }));
  const extents: Extent[] = [];
  const isCopied = !isSummarised(rows.database, "rows");
  for (const layout of layouts) {
    const days = await tallyCopied(isCopied ? layout : { ...layout, key: [], summed: [] }, {});
    extents.push({ time: layout.table.time.name, days });
  }

  const options = { ...(await referenceOptionsOf(ctx, model)), ignore: model.columns.ignore };
  const fetched = await fetchTable(rows, scratch, { id: model.columns.id, options, compute: ctx.compute });
  if (!isCopied) return { ...fetched, extents };
  for (const [index, extent] of extents.entries()) {
    const keying = { copy: fetched.copy, time: extent.time, key: namesOf(layouts[index].key) };
    extent.keys = (
      await keepFile(ctx, model.id, "parquet", (destination) => ctx.compute("writeKeys", { ...keying, destination }))
    ).path;
  }
  return { ...fetched, extents };
}

type Ending = ReferenceInput & {
  referenceId: number | null;
  extents: Extent[];
  isOfTable(other: Pick<Place, "source" | "table">): boolean;
};

/** Leaves a place at the reference's end, unless a feed has already taken rows from the table and has its own. */
async function markEnd(tx: Tx, model: Model, ending: Ending): Promise<void> {
  const { source, table, referenceId: reference_id, extents, isOfTable } = ending;
  const isRelated = (other: Pick<Place, "kind" | "source" | "table">): boolean =>
    other.kind === "rows" && isOfTable(other);
  const feed = (await listFeeds(tx, model)).find(isRelated);
  const places = (await listPlaces(tx, model)).filter(isRelated);
  const own = feed ?? places.find((place) => place.reference_id === null);
  if (own && hasRead(own) && (await tx.db.$count(batches, eq(batches.model_id, model.id))) > 0) return;

  await removePlaces(tx, places);
  for (const extent of extents) {
    if (feed && !isByTime(feed, extent.time)) continue;
    const progress = await progressAfter(tx, model, extent, ending.since !== undefined);
    if (feed) await advance(tx, feed, { ...progress, since: feed.since ?? progress.since });
    else
      await tx.db
        .insert(feedPlaces)
        .values({ ...progress, model_id: model.id, kind: "rows", source, table, time: extent.time, reference_id });
  }
  await forgetUnusedKeys(tx, model);
}

async function progressAfter(
  tx: Tx,
  model: Model,
  { days, keys }: Extent,
  skipsEarlier: boolean,
): Promise<Omit<Progress, "read_at">> {
  const timed = days.filter(({ day }) => day !== UNTIMED);
  const at = (time?: number): string | null => (time === undefined ? null : new Date(time).toISOString());
  const since = skipsEarlier ? at(timed[0]?.first) : null;
  const blank = {
    since,
    watermark: null,
    days: [],
    passed: [],
    recounted_at: tx.now,
    unread: { late: 0, untimed: 0, future: 0 },
  };
  if (keys) return { ...blank, days: await addKeys(tx, model, keys, days) };
  const past = timed.filter(({ first }) => first <= Date.parse(tx.now));
  const last = past.at(-1)?.last;
  return {
    ...blank,
    watermark: at(last === undefined ? last : Math.min(last + 1, Date.parse(tx.now))),
    passed: addCounts([], past),
    unread: { ...blank.unread, untimed: days[0].rows },
  };
}
