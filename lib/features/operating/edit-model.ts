import { isDeepStrictEqual } from "node:util";
import { eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { Metric } from "@/lib/core/metrics/performance";
import { CallRoles, ColumnRoles, callRolesOf, logsPredictions } from "@/lib/core/models/column-roles";
import { ModelSettings, TrafficSettings } from "@/lib/core/models/settings";
import { segmentsNamed } from "@/lib/core/models/user-rules";
import { parseInput } from "@/lib/core/parse";
import { CALL_ROLES, callSchema } from "@/lib/core/traffic/calls";
import { supersedeApproval } from "@/lib/features/deciding/approvals/supersede";
import { reconsider } from "@/lib/features/deciding/review";
import { flushInTurn } from "@/lib/features/intake/buffer/flush";
import { fitRoles, respellRoles } from "@/lib/features/intake/fit-roles";
import { inModelsTurn } from "@/lib/features/intake/intake";
import { Overtaken, prepareRedefinition } from "@/lib/features/intake/redefine";
import { rolesInReference } from "@/lib/features/intake/restudy";
import { NewModel } from "@/lib/features/models/create";
import { describeModel, getModel, type Model, type ModelWithVersions } from "@/lib/features/models/queries/models";
import { requireSoundModel } from "@/lib/features/models/soundness";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { models } from "@/lib/platform/db/schema/models";
import { type Tx, write } from "@/lib/platform/db/write";
import { requireMeasurable } from "@/lib/rows/study-reference";

/** Each key replaces the one that is there, and null removes it. */
const Merge = z.record(z.string(), z.unknown());

const { description, metric, positive_class, trainer, deploy_hook, tags, owner, mlflow } = NewModel.shape;

export const ModelEdit = z.strictObject({
  description: description.unwrap().optional(),
  state: z.enum(models.state.enumValues).optional(),
  metric,
  positive_class,
  tags,
  owner,
  mlflow,
  trainer,
  deploy_hook,
  columns: Merge.optional(),
  settings: Merge.optional(),
});

type Edit = z.output<typeof ModelEdit>;

/** These say how later files are read, later windows compared and problems raised. Any other setting changes the past too. */
const FOR_THE_FUTURE = new Set<string>([
  "encoding",
  "date_order",
  "retention_days",
  "thresholds",
  "column_thresholds",
  "page_price",
  "gate",
  "rules",
  "text",
  "share_words",
  "questionnaire",
] satisfies (keyof ModelSettings)[]);

export async function editModel(ctx: Context, name: string, edit: Edit): Promise<ModelWithVersions> {
  permit(ctx, "manage");
  await inModelsTurn(ctx, await getModel(ctx, name), async () => {
    for (;;) {
      try {
        return await write(ctx, await prepareEdit(ctx, name, edit));
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
      }
    }
  });
  return describeModel(ctx, name);
}

/** Does an edit's refusing and its slow work, and changes nothing. Gives the step that stores it. */
export async function prepareEdit(ctx: Context, name: string, edit: Edit): Promise<(tx: Tx) => Promise<void>> {
  permit(ctx, "manage");
  const before = await describeModel(ctx, name);
  const { description, state, tags, owner, ...tabular } = edit;
  if (before.kind === "llm" && Object.keys(tabular).length > 0) {
    throw new DriftpenError("invalid_input", "Only the description, tags, owner and state of an LLM are edited here.");
  }
  if (before.kind === "traffic" && Object.keys(tabular).some((key) => key !== "settings" && key !== "columns")) {
    throw new DriftpenError("invalid_input", "Live traffic has no metric, trainer or versions.");
  }
  const isOfCalls = before.kind === "traffic";
  const columns = isOfCalls
    ? { ...CALL_ROLES, ...parseInput(CallRoles, merged(callRolesOf(before.columns), edit.columns), "`columns`") }
    : parseInput(ColumnRoles, merged(before.columns, edit.columns), "`columns`");
  const settings = parseInput(
    isOfCalls ? TrafficSettings : ModelSettings,
    merged(before.settings, edit.settings),
    "`settings`",
  );
  const edited = { ...before, ...edit, columns, settings };
  const after = isOfCalls ? edited : fitToReference(before, edited);
  const keys = (Object.keys(edit) as (keyof Model)[]).filter((key) => !isDeepStrictEqual(before[key], after[key]));
  if (keys.length === 0) return async () => {};

  const changes: Partial<Model> = Object.fromEntries(keys.map((key) => [key, after[key]]));
  // Only what changes, so that a model whose trainer has left the config can still be paused.
  requireSoundModel(ctx, { ...changes, task: before.task, columns: after.columns });
  if (isOfCalls && changes.columns) {
    requireSoundModel(ctx, after);
    await flushInTurn(ctx, before);
    changes.schema = callSchema(columns.segments);
  }
  // Calls that are stored have lost any column that was not a segment then.
  const changesPast = !isOfCalls && before.schema !== null && !isDeepStrictEqual(basisOf(before), basisOf(after));
  if (changesPast) await flushInTurn(ctx, before);
  const redefine = changesPast ? await prepareRedefinition(ctx, before, after) : null;

  return async (tx) => {
    const now = await getModel(tx, name);
    const read = [...keys, "columns", "schema", "champion_version"] as const;
    if (read.some((key) => !isDeepStrictEqual(now[key], before[key]))) throw new Overtaken();
    await tx.db.update(models).set(changes).where(eq(models.id, before.id));
    await audit(tx, "model.edited", name, changes);
    if (changes.metric) await restateChecks(tx, before, changes.metric);
    await redefine?.(tx);
    if ((changes.settings || changes.columns) && !redefine && !now.progress) await reconsider(tx, after);
    if (changes.state === "archived") await supersedeApproval(tx, before, "The model has been archived.");
  };
}

/** All that stored figures rest on. */
function basisOf({ columns, metric, positive_class, settings }: Model): unknown[] {
  const ofPast = Object.entries(settings).filter(([key]) => !FOR_THE_FUTURE.has(key));
  return [columns, metric, positive_class, Object.fromEntries(ofPast)];
}

/** At once, and for good where retention has taken a check's rows. Its report has every metric, and one estimate. */
async function restateChecks({ db }: Tx, model: Model, metric: Metric): Promise<void> {
  const ofReport = (value: SQL): SQL => sql`(select ${value} from ${checkReports} where check_id = ${checks.id})`;
  await db
    .update(checks)
    .set({
      metric: ofReport(sql`performance -> 'metrics' ->> ${metric}`),
      estimated_metric: ofReport(sql`iif(estimate ->> 'metric' = ${metric}, estimate ->> '$.now.value', null)`),
    })
    .where(eq(checks.model_id, model.id));
}

function merged(stored: object, change: Record<string, unknown> = {}): unknown {
  return Object.fromEntries(Object.entries({ ...stored, ...change }).filter(([, value]) => value !== null));
}

/** Spells an edit's columns as the stored rows do, and refuses one that the reference lacks. */
function fitToReference(before: Model, edited: Model): Model {
  const { schema, target } = before;
  if (!schema) return edited;
  const columns = respellRoles(edited.columns, schema);
  const after = { ...edited, columns };
  if (!isDeepStrictEqual(columns, before.columns)) {
    // A model's own outputs may begin after its reference. Those that the reference has cannot give way to ones it lacks.
    const [had, has] = [rolesInReference(before), rolesInReference(after)];
    const mayComeLater = before.columns.label !== undefined && (logsPredictions(has) || !logsPredictions(had));
    fitRoles(mayComeLater ? has : columns, schema);
  }
  for (const { column } of segmentsNamed(after)) {
    if (schema.some(({ name }) => name === column)) continue;
    throw new DriftpenError("invalid_input", `A rule names the column \`${column}\`, which the reference lacks.`);
  }
  const isSameTarget = after.columns.label === before.columns.label && after.positive_class === before.positive_class;
  if (target && after.metric && isSameTarget && logsPredictions(rolesInReference(after)))
    requireMeasurable(after.metric, target, columns);
  return after;
}
