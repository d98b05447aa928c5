import { and, desc, eq, gt, inArray, isNull, lte, sql } from "drizzle-orm";
import { unlearnedAmong } from "@/lib/core/checks/column-kinds";
import type { CheckStatus } from "@/lib/core/checks/report";
import type { Page, PageQuery } from "@/lib/core/paging";
import { UNCOMPARED } from "@/lib/core/traffic/report";
import { readTraffic } from "@/lib/core/traffic/signal";
import { assessLedger, type TrackRecord } from "@/lib/core/triage/assess";
import type { Evidence, FeatureStats } from "@/lib/core/triage/evidence";
import { summariseInputs } from "@/lib/core/triage/inputs";
import type { Facts } from "@/lib/core/triage/signals";
import { namesOf } from "@/lib/core/versions/names";
import { CONTENDING } from "@/lib/core/versions/stages";
import { featuresOf } from "@/lib/features/intake/queries/columns";
import { type Check, findLatestCheck, getCheck, getCheckReport } from "@/lib/features/judging/queries/checks";
import { findOtherVersion } from "@/lib/features/judging/queries/other-version";
import { listSummaries, recordOf } from "@/lib/features/judging/queries/summaries";
import { listSighted, watchedIn } from "@/lib/features/judging/queries/traffic";
import {
  describeModel,
  findLiveVersion,
  findVersion,
  type Model,
  type Version,
} from "@/lib/features/models/queries/models";
import type { Reader } from "@/lib/platform/context";
import { readPage } from "@/lib/platform/db/page";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { heldWindows, problems } from "@/lib/platform/db/schema/problems";
import { type Investigation, listQuestions } from "./investigations";

export type StoredProblem = typeof problems.$inferSelect;

const MOST_STATUSES = 500;
const MOST_PROBLEMS = 500;
const MOST_ESTIMATES = 100;

export async function listOpenProblems({ db }: Reader, modelId: number): Promise<Evidence["problems"]> {
  const open = await db
    .select()
    .from(problems)
    .where(and(eq(problems.model_id, modelId), isNull(problems.closed_at)))
    .orderBy(problems.topic);
  return open.map(({ id, topic, state }) => ({ id, topic, ...state }));
}

export function listProblems({ db }: Reader, model: Model, query: PageQuery): Promise<Page<StoredProblem>> {
  return readPage(db.select().from(problems).$dynamic(), problems.id, query, eq(problems.model_id, model.id));
}

/** Those that had a question at any of these checks, newest first. */
export async function listProblemsOf({ db }: Reader, model: Model, windows: Check[]): Promise<StoredProblem[]> {
  const newest = Math.max(0, ...windows.map(({ id }) => id));
  const raised = await db
    .select()
    .from(problems)
    .where(and(eq(problems.model_id, model.id), sql`${problems.questions} ->> '$[0].check_id' <= ${newest}`))
    .orderBy(desc(problems.id))
    .limit(MOST_PROBLEMS);
  return raised.filter((problem) => windows.some((window) => wasOpenAt(problem, window)));
}

export function wasOpenAt({ questions: [first], closed_by, closed_at }: StoredProblem, check: Check): boolean {
  if (check.id === first.check_id) return true;
  const hasEnded = closed_by ? closed_by.check_id <= check.id : closed_at !== null && closed_at < check.created_at;
  return first.check_id < check.id && !hasEnded;
}

export async function readInputs(ctx: Reader, model: Model, check: Pick<Check, "id">): Promise<FeatureStats> {
  const { report } = await getCheckReport(ctx, check);
  const { statuses } = await ctx.db.get<{ statuses: string }>(sql`
    select json_group_array(json_object('id', id, 'status', status)) as statuses from (
      select id, status from ${checks} where model_id = ${model.id} and id <= ${check.id}
      order by id desc limit ${MOST_STATUSES})`);
  const recent: { id: number; status: CheckStatus }[] = JSON.parse(statuses);
  recent.sort((a, b) => a.id - b.id);
  const inputs = summariseInputs(report, recent, model.columns.label);
  const other_version = report.versions && (await findOtherVersion(ctx, model, check.id));
  if (model.kind !== "traffic") return other_version ? { ...inputs, other_version } : inputs;
  return {
    ...inputs,
    traffic: readTraffic(await listSighted(ctx, model, check), report.traffic ?? UNCOMPARED, watchedIn(model)),
  };
}

/** All that a verdict rests on, as of one check. It reads no rows. */
export async function readFacts(ctx: Reader, model: Model, check: Check, is_alerted = false): Promise<Facts> {
  const champion = await findLiveVersion(ctx, model);
  const known = champion ? await listSummaries(ctx, model, champion, check.id) : [];
  const holds = await ctx.db.select().from(heldWindows).where(eq(heldWindows.check_id, check.id));
  const newest = known.at(-1);
  const versions = model.columns.version ? (await describeModel(ctx, model.name)).versions : [];
  const rejected = versions.some(({ stage }) => stage === "rejected") ? await listRejected(ctx, model) : [];
  const incident_ids = holds.map(({ incident_id }) => incident_id);
  const labelled = Math.max(
    known.findLast(({ is_selective }) => !is_selective)?.check_id ?? 0,
    champion?.serving_after_check ?? 0,
  );
  return {
    metric: champion ? model.metric : null,
    inputs: await readInputs(ctx, model, check),
    is_alerted,
    labels: { state: "provisional", ...check.labels, share: check.labelled_rows / Math.max(1, check.rows) },
    record: champion ? recordOf(model, champion, known) : null,
    is_built_in: champion?.origin === "built_in",
    awaits_labels: known.length === 0 && (await wasLabelled(ctx, model, champion)),
    retired: namesOf(versions, ({ stage }) => stage === "retired"),
    turned_down: namesOf(versions, ({ stage, version }) => stage === "rolled_back" || rejected.includes(version)),
    contenders: namesOf(versions, ({ stage }) => CONTENDING.includes(stage)),
    estimates: await listEstimates(ctx, model, labelled, check.id),
    held: holds.length > 0 ? { incident_ids, summary: newest?.is_held ? newest : null } : null,
  };
}

/** The versions that a person would not have in the present champion's place. One that lost at the gate may yet prove better. */
async function listRejected(ctx: Reader, model: Model): Promise<number[]> {
  return (await listQuestions(ctx, model)).flatMap(({ cause, approval }) =>
    cause.kind === "challenger" && approval?.status === "rejected" ? cause.version : [],
  );
}

async function wasLabelled(ctx: Reader, model: Model, champion?: Version): Promise<boolean> {
  const predecessor = champion && (await findVersion(ctx, model, champion.replaced_version));
  return predecessor ? (await listSummaries(ctx, model, predecessor)).length > 0 : false;
}

/** Null while the version that serves has no expected level. */
export async function readRecord(ctx: Reader, model: Model, at?: Check): Promise<TrackRecord | null> {
  const champion = model.kind === "tabular" ? await findLiveVersion(ctx, model) : undefined;
  return champion ? recordOf(model, champion, await listSummaries(ctx, model, champion, at?.id)) : null;
}

async function listEstimates(
  { db }: Reader,
  model: Model,
  after: number,
  through: number,
): Promise<Facts["estimates"]> {
  const rows = await db
    .select({ check_id: checks.id, estimate: checkReports.estimate })
    .from(checks)
    .innerJoin(checkReports, eq(checkReports.check_id, checks.id))
    .where(
      and(
        eq(checks.model_id, model.id),
        gt(checks.id, after),
        lte(checks.id, through),
        sql`${checks.labels} ->> 'state' = 'provisional'`,
        sql`not exists (select 1 from ${heldWindows} where check_id = ${checks.id})`,
      ),
    )
    .orderBy(desc(checks.id))
    .limit(MOST_ESTIMATES);
  return rows
    .reverse()
    .flatMap(({ check_id, estimate }) =>
      estimate?.metric === model.metric
        ? { ...estimate, check_id, ...(estimate.method === "loss_model" && unlearnedOf(model)) }
        : [],
    );
}

/** The ledger as of one check, or of the newest, dated. Null while the champion has no expected level. */
export async function readLedger(ctx: Reader, model: Model, at?: Check): Promise<Evidence["ledger"]> {
  const check = at ?? (await findLatestCheck(ctx, model));
  const record = check && (await readRecord(ctx, model, check));
  const ledger = record ? assessLedger(record) : null;
  const first = ledger?.saving && (await getCheck(ctx, model, ledger.saving.since.check_id));
  return ledger && { ...ledger, since_time: first?.window_start ?? null, ...unlearnedOf(model) };
}

function unlearnedOf(model: Model): { unlearned?: string[] } {
  const unlearned = unlearnedAmong(featuresOf(model));
  return unlearned.length > 0 ? { unlearned } : {};
}

/** The open problem that a run's decision has settled, if it still does. */
export async function findAnswered(ctx: Reader, run: Investigation): Promise<Evidence["problems"][number] | undefined> {
  const isDecided = run.approval?.status === "approved" || run.approval?.status === "rejected";
  const open = isDecided ? await listOpenProblems(ctx, run.model_id) : [];
  return open.find(({ id, question }) => id === run.proposal?.problem?.id && question === null);
}

export async function isAnyHeld({ db }: Reader, checkIds: number[]): Promise<boolean> {
  return (await db.$count(heldWindows, inArray(heldWindows.check_id, checkIds))) > 0;
}
