import { ne, type SQL, sql } from "drizzle-orm";
import {
  CONDITIONS,
  type Condition,
  type ConditionFacts,
  conditionOf,
  LEAST_SILENCE_MS,
} from "@/lib/core/models/condition";
import { shiftTime } from "@/lib/platform/clock";
import type { ReadContext } from "@/lib/platform/context";
import { models } from "@/lib/platform/db/schema/models";

export const TREND_LENGTH = 24;

export interface ModelCondition {
  id: number;
  name: string;
  condition: Condition;
}

/** Every model that is not archived, the most pressing first. */
export async function rankFleet(ctx: ReadContext): Promise<ModelCondition[]> {
  const fleet = await listConditions(ctx, ne(models.state, "archived"));
  return fleet.sort((a, b) => CONDITIONS.indexOf(a.condition) - CONDITIONS.indexOf(b.condition));
}

/** How these models stand, by name. The facts come as one JSON text, since the driver is slow by the cell. */
export async function listConditions({ db, clock }: ReadContext, which: SQL): Promise<ModelCondition[]> {
  const now = clock();
  const { fleet } = await db.get<{ fleet: string }>(sql`
    select json_group_array(json_object(
      'id', id,
      'name', name,
      'model', json_object('state', state, 'champion_version', champion_version, 'reference_id', reference_id),
      'checks', json(${tellingChecks(now)}),
      'run', json(${LAST_RUN}),
      'awaits_approval', exists (select 1 from approvals where model_id = models.id and status = 'pending'),
      'silent', coalesce(name in (
        select model_name from incidents where kind in ('silence', 'source') and resolved_at is null
      ), false)
    )) as fleet
    from (select * from ${models} where ${which} order by name) as models`);
  return (JSON.parse(fleet) as (ConditionFacts & { id: number; name: string })[]).map((facts) => ({
    id: facts.id,
    name: facts.name,
    condition: conditionOf(facts, now),
  }));
}

/** Earlier checks only tell a model's rhythm, which matters once it has been quiet for long. */
function tellingChecks(now: Date): SQL {
  const newest = (count: number): SQL => sql`(
    select json_group_array(json_object(
      'id', id, 'status', status, 'champion_version', champion_version, 'reference_id', reference_id,
      'created_at', created_at
    ))
    from (select * from (select * from checks where model_id = models.id order by id desc limit ${count}) order by id))`;
  const checkedAt = sql`(select created_at from checks where model_id = models.id order by id desc limit 1)`;
  return sql`iif(${checkedAt} < ${shiftTime(now, -LEAST_SILENCE_MS)}, ${newest(TREND_LENGTH)}, ${newest(1)})`;
}

/** A retrain that someone asked for is no finding, so once it is over it must not read as harm. */
const LAST_RUN = sql`(
  select json_object(
    'status', own.status,
    'check_id', check_id,
    'proposal', json_remove(proposal, '$.rationale', '$.figures'),
    'approval', (select status from approvals where thread_id = own.thread_id)
  )
  from investigations as own
  where model_id = models.id and (cause ->> 'kind' <> 'request' or finished_at is null)
  order by id desc limit 1)`;
