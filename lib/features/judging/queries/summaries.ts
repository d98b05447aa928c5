import { sql } from "drizzle-orm";
import type { TrackRecord } from "@/lib/core/triage/assess";
import { type Part, SUMMARIES_WITH_PARTS } from "@/lib/core/triage/parts";
import { priceOf } from "@/lib/core/triage/rules";
import type { Summary } from "@/lib/core/triage/summary";
import { expectedOf, type Model, type Version } from "@/lib/features/models/queries/models";
import type { Reader } from "@/lib/platform/context";
import { heldWindows, summaries } from "@/lib/platform/db/schema/problems";

export type StoredSummary = Summary & { is_held: boolean };

/** Each is at least a fortieth of a period while nothing is wrong, so these reach back for dozens of periods. */
const MOST_SUMMARIES = 1000;

/** A version's since it last went live, up to some check, oldest first. They come as one cell, since the driver is slow by the cell. */
export async function listSummaries(
  { db }: Reader,
  model: Model,
  version: Version,
  through = Number.MAX_SAFE_INTEGER,
): Promise<StoredSummary[]> {
  const newest = sql`from ${summaries}
    where model_id = ${model.id} and champion_version = ${version.version} and created_at >= ${version.live_at ?? ""}
      and check_id <= ${through}
    order by check_id desc limit`;
  const read = await db.get<{ bodies: string; parts: string | null }>(sql`select
    (select json_group_array(json_set(body, '$.is_held', json(iif(held, 'true', 'false')))) from (
      select body, exists (select 1 from ${heldWindows} where check_id = summaries.check_id) as held
      ${newest} ${MOST_SUMMARIES})) as bodies,
    (select group_concat('"' || check_id || '":' || parts) from (
      select check_id, parts ${newest} ${SUMMARIES_WITH_PARTS})) as parts`);
  const parts: Record<number, Part[]> = JSON.parse(`{${read.parts ?? ""}}`);
  const all: StoredSummary[] = JSON.parse(read.bodies);
  return all
    .filter(({ measured_in }) => measured_in === model.metric)
    .map((summary) => Object.assign(summary, { parts: parts[summary.check_id] }))
    .sort((a, b) => a.check_id - b.check_id);
}

/** Null while the version has no expected level. */
export function recordOf(
  { metric, settings, columns }: Model,
  champion: Version,
  stored: StoredSummary[],
): TrackRecord | null {
  const expected = expectedOf(champion);
  if (!metric || !expected?.metrics[metric]) return null;
  const summaries = stored.filter(({ is_held }) => !is_held);
  return {
    metric,
    expected,
    summaries,
    ledger_after: champion.ledger_after_check,
    price: priceOf(settings),
    gate: settings.gate,
    rules: settings.rules,
    segments: columns.segments,
    weight: columns.weight,
  };
}
