import { ascending, sum } from "d3-array";
import { inArray, type SQL, sql } from "drizzle-orm";
import {
  type Condition,
  type ConditionCounts,
  type ConditionFacts,
  conditionOf,
  LEAST_SILENCE_MS,
  urgencyOf,
} from "@/lib/core/models/condition";
import type { Model } from "@/lib/features/models/queries/models";
import { isSilent } from "@/lib/features/models/queries/schedules";
import { HOUR, shiftTime } from "@/lib/platform/clock";
import type { ReadContext, Reader } from "@/lib/platform/context";
import { conditions } from "@/lib/platform/db/schema/conditions";
import { models } from "@/lib/platform/db/schema/models";

export const TREND_LENGTH = 24;

/** The worker starts a run within seconds of its time, so one that is this late has no worker. */
const LATE_RUN_MS = HOUR / 4;

export interface ModelCondition {
  id: number;
  name: string;
  condition: Condition;
}

export interface Fleet {
  size: number;
  counts: ConditionCounts;
  /** The most pressing first, and then by name. */
  ranked: ModelCondition[];
}

/**
 * How the models that are not archived stand, with the first `limit` of them. A stored condition is used only while it
 * holds, and any other is worked out here, so a dead worker makes this slower and never wrong. It is one statement, or
 * a model whose condition is stored meanwhile could be missed.
 */
export async function readFleet({ db, clock }: ReadContext, limit?: number): Promise<Fleet> {
  const now = clock();
  const held = sql`${conditions} indexed by conditions_by_urgency
    where holds_until > ${now.toISOString()} and condition <> 'archived'`;
  const others = sql`models.state <> 'archived'
    and models.id in (select model_id from ${conditions} where holds_until <= ${now.toISOString()})`;
  const read = await db.get<Record<"counts" | "first" | "others", string>>(sql`select
    (select json_group_object(condition, size) from (
      select condition, count(*) as size from ${held} group by urgency)) as counts,
    (select json_group_array(json_object('id', model_id, 'name', name, 'condition', condition)) from (
      select model_id, name, condition from ${held} order by urgency, name limit ${limit ?? -1})) as first,
    (${factsOf(others, now)}) as others`);

  const counts: ConditionCounts = JSON.parse(read.counts);
  const fresh = conditionsIn(read.others, now);
  for (const { condition } of fresh) counts[condition] = (counts[condition] ?? 0) + 1;
  const ranked = fresh
    .concat(JSON.parse(read.first))
    .sort((a, b) => urgencyOf(a.condition) - urgencyOf(b.condition) || ascending(a.name, b.name));
  return { size: sum(Object.values(counts)), counts, ranked: ranked.slice(0, limit) };
}

/** Adds its condition to each of a page of models, and leaves out any that has just been deleted. */
export async function withConditions<Item extends Pick<Model, "id">>(
  ctx: ReadContext,
  items: Item[],
): Promise<(Item & { condition: Condition })[]> {
  const ids = items.map(({ id }) => id);
  const listed = await listConditions(ctx, inArray(models.id, ids), ctx.clock());
  const found = new Map(listed.map((each) => [each.id, each.condition]));
  return items.flatMap((item) => {
    const condition = found.get(item.id);
    return condition ? { ...item, condition } : [];
  });
}

/** How these models stand at some time, if nothing is written until then. */
export async function listConditions({ db }: Reader, which: SQL, at: Date): Promise<ModelCondition[]> {
  return conditionsIn((await db.get<{ cell: string }>(sql`select (${factsOf(which, at)}) as cell`)).cell, at);
}

function conditionsIn(cell: string, at: Date): ModelCondition[] {
  const groups: [ConditionFacts, [id: number, name: string][]][] = JSON.parse(cell);
  return groups.flatMap(([facts, members]) => {
    const condition = conditionOf(facts, at);
    return members.map(([id, name]) => ({ id, name, condition }));
  });
}

/**
 * One cell, since the driver is slow by the cell, in which models with the same facts come together. Each table that is
 * read here needs triggers that void a stored condition.
 */
function factsOf(which: SQL, now: Date): SQL {
  return sql`select json_group_array(json_array(json(facts), json(members))) from (
    select json_group_array(json_array(models.id, models.name)) as members, json_object(
      'state', models.state,
      'awaits_approval', exists (select 1 from approvals where model_id = models.id and status = 'pending'),
      'unreachable', ${UNREACHABLE},
      'silent', ${isSilent(now.toISOString())},
      'schedule', case
        when schedules.model_id is null then null
        when schedules.next_run_at is null or schedules.failed_at > coalesce(last.created_at, '') then 'failed'
        when schedules.next_run_at < ${shiftTime(now, -LATE_RUN_MS)} then 'late'
        when schedules.last_run_at <= last.created_at then 'kept' end,
      'deployment', ${DEPLOYMENT},
      'status', last.status,
      'has_new_champion', last.champion_version not null and last.champion_version is not ${SERVING},
      'has_new_reference', (last.reference_id not null or models.kind = 'traffic')
        and last.reference_id is not models.reference_id,
      'check_times', json(iif(last.created_at < ${shiftTime(now, -LEAST_SILENCE_MS)}, ${CHECK_TIMES}, '[]')),
      'run_status', run.status,
      'is_of_last_check', run.check_id is last.id,
      'problem', ${PROBLEM},
      'confidence', run.proposal ->> 'confidence',
      'verdict', iif(run.proposal -> 'problem' is null, run.proposal ->> 'verdict', null),
      'action', run.proposal ->> 'action',
      'concern', run.proposal ->> '$.concern.kind',
      'approval', approvals.status
    ) as facts
    from ${models}
    left join schedules on schedules.model_id = models.id
    left join checks as last on last.id = (select max(id) from checks where model_id = models.id)
    left join investigations as run on run.id = ${LAST_RUN}
    left join approvals on approvals.thread_id = coalesce(run.joined_to, run.thread_id)
    where ${which} group by facts)`;
}

const SERVING = sql`coalesce(models.outgoing_version, models.champion_version)`;

const UNREACHABLE = sql`(
  exists (select 1 from feeds where model_id = models.id and error not null)
  or exists (select 1 from probe_runs where check_id = last.id and status = 'failed'))`;

const DEPLOYMENT = sql`(
  select iif(stage = 'deploy_failed' or deploy_error not null, 'failed', 'unconfirmed') from versions
  where model_id = models.id
    and (stage in ('deploying', 'deploy_failed') or (stage = 'champion' and models.outgoing_version not null))
  order by version desc limit 1)`;

const PROBLEM = sql`(
  select state ->> '$.signal.reason' from problems where model_id = models.id and closed_at is null
    and state ->> '$.signal.reason' <> 'better_version'
  order by topic <> 'model' limit 1)`;

const CHECK_TIMES = sql`(
  select json_group_array(created_at) from (
    select * from (select id, created_at from checks where model_id = models.id order by id desc limit ${TREND_LENGTH})
    order by id))`;

/** A retrain that someone asked for is no finding, so once it is over it must not read as harm. */
const LAST_RUN = sql`(
  select id from investigations
  where model_id = models.id and (cause ->> 'kind' <> 'request' or finished_at is null)
  order by id desc limit 1)`;
