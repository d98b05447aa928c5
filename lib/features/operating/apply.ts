import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import { usualSilenceHours } from "@/lib/core/schedules/schedule";
import { FEED_KINDS } from "@/lib/core/sources/inputs";
import { CALL_ROLES } from "@/lib/core/traffic/calls";
import { completeFeed, detachFeed, type Fed, prepareFeed } from "@/lib/features/intake/feeds/attach";
import { respellRoles } from "@/lib/features/intake/fit-roles";
import { inModelsTurn } from "@/lib/features/intake/intake";
import { listFeeds } from "@/lib/features/intake/queries/feeds";
import { Overtaken } from "@/lib/features/intake/redefine";
import { createLlm, LLM_DEFAULTS, LlmSettings, updateLlm } from "@/lib/features/llms/configure";
import { createModel, createTraffic } from "@/lib/features/models/create";
import { findModel, type Model } from "@/lib/features/models/queries/models";
import { removeSchedule, setSchedule } from "@/lib/features/watching/set-schedule";
import type { Context } from "@/lib/platform/context";
import { type Tx, within, write } from "@/lib/platform/db/write";
import { Definition, readDefinition, type TabularDefinition, withoutBlanks } from "./definition";
import { ModelEdit, prepareEdit } from "./edit-model";

const MOST_DEFINITIONS = 1000;

export const Application = z.strictObject({
  models: z.array(Definition).min(1).max(MOST_DEFINITIONS),
  /** Does all the same work, and then commits none of it. */
  dry_run: z.boolean().default(false),
});

export interface Change {
  /** The keys that lead to the value: `["schedule", "cron"]`. */
  path: string[];
  /** Null where it is not set. */
  from: unknown;
  to: unknown;
}

export interface Applied {
  name: string;
  result: "created" | "updated" | "unchanged";
  changes: Change[];
}

interface Compared {
  stored: Model | undefined;
  wanted: Definition;
  changes: Change[];
}

/** One part of the commit. Whatever is slow has been done before. */
type Step = (tx: Tx) => Promise<unknown>;

const DRY_RUN = Symbol("Rolls a dry run back");

/** Makes each model what its definition says, all in one commit. Models that are not named are left alone. */
export async function applyDefinitions(
  ctx: Context,
  { models, dry_run }: z.output<typeof Application>,
): Promise<Applied[]> {
  permit(ctx, "manage");
  const repeated = models.find(({ name }, index) => models.findIndex((other) => other.name === name) < index);
  if (repeated) throw new DriftpenError("invalid_input", `"${repeated.name}" is defined twice.`);

  for (;;) {
    const compared: Compared[] = [];
    for (const definition of models) compared.push(await compare(ctx, definition).catch(blaming(definition)));
    const changing = compared.filter(({ changes }) => changes.length > 0);
    // New roles rewrite a model's files, so uploads wait. One order for all keeps two callers from waiting for each other.
    const edited = changing.flatMap(({ stored }) => stored ?? []).toSorted((a, b) => a.id - b.id);
    try {
      await inTurnOfAll(ctx, edited, () => store(ctx, changing, dry_run));
    } catch (error) {
      if (error instanceof Overtaken) continue;
      if (error !== DRY_RUN) throw error;
    }
    return compared.map(({ wanted: { name }, stored, changes }) => ({
      name,
      result: !stored ? "created" : changes.length > 0 ? "updated" : "unchanged",
      changes,
    }));
  }
}

function inTurnOfAll(ctx: Context, [first, ...rest]: Model[], work: () => Promise<void>): Promise<void> {
  return first ? inModelsTurn(ctx, first, () => inTurnOfAll(ctx, rest, work)) : work();
}

async function store(ctx: Context, changing: Compared[], isDryRun: boolean): Promise<void> {
  const steps: Step[] = [];
  for (const each of changing) {
    const blame = blaming(each.wanted);
    for (const step of await plan(ctx, each).catch(blame)) steps.push((tx) => Promise.try(step, tx).catch(blame));
  }
  await write(ctx, async (tx) => {
    for (const step of steps) await step(tx);
    if (isDryRun) throw DRY_RUN;
  });
}

function blaming({ name }: { name: string }): (error: unknown) => never {
  return (error) => {
    if (!isDriftpenError(error) || error instanceof Overtaken) throw error;
    // To a caller, a source that the config lacks is a fault of the definition, and not a missing route.
    const code = error.code === "not_found" ? "invalid_input" : error.code;
    throw new DriftpenError(code, `"${name}" cannot be applied, so nothing was changed. ${error.message}`);
  };
}

async function compare(ctx: Context, definition: Definition): Promise<Compared> {
  const { name } = definition;
  const stored = await findModel(ctx, name);
  const wanted = await complete(ctx, definition, stored);
  const changes = differences(stored ? await readDefinition(ctx, name) : { name }, withoutBlanks(wanted));
  return { stored, wanted, changes };
}

async function plan(ctx: Context, { stored, wanted, changes }: Compared): Promise<Step[]> {
  const { name } = wanted;
  const touches = (...path: string[]): boolean => changes.some((each) => path.every((key, i) => each.path[i] === key));

  const steps = stored ? await planEdit(ctx, wanted, changes) : [(tx: Tx) => create(within(ctx, tx), wanted)];
  const { schedule } = wanted;
  if (touches("schedule")) {
    steps.push((tx) =>
      schedule ? setSchedule(within(ctx, tx), name, schedule) : removeSchedule(within(ctx, tx), name),
    );
  }
  for (const kind of FEED_KINDS) {
    if (wanted.kind === "llm" || !touches("feeds", kind)) continue;
    const feed = wanted.feeds?.[kind];
    steps.push(
      feed ? await prepareFeed(ctx, asFed(wanted), kind, feed) : (tx) => detachFeed(within(ctx, tx), name, kind),
    );
  }
  return steps;
}

/** A definition as it would be stored, so that no default or spelling shows as a change. */
async function complete(ctx: Context, definition: Definition, stored: Model | undefined): Promise<Definition> {
  const { schedule: given } = definition;
  const hours = given?.expect_rows_within_hours;
  if (definition.kind === "llm") {
    return { ...LLM_DEFAULTS, ...definition, schedule: given && { ...given, expect_rows_within_hours: null } };
  }
  const schedule = given && {
    ...given,
    expect_rows_within_hours: hours === undefined ? usualSilenceHours(given, ctx.clock()) : hours,
  };
  const columns = stored?.schema ? respellRoles(definition.columns, stored.schema) : definition.columns;
  const attached = stored ? await listFeeds(ctx, stored) : [];
  const feeds: TabularDefinition["feeds"] = {};
  for (const kind of FEED_KINDS) {
    const feed = definition.feeds?.[kind];
    const before = attached.find((each) => each.kind === kind);
    if (feed) feeds[kind] = completeFeed(ctx, asFed({ ...definition, columns }), kind, feed, before);
  }
  if (definition.kind === "traffic") return { ...definition, schedule, feeds };
  return {
    ...definition,
    kind: undefined,
    columns,
    // Left out, it was chosen from the reference.
    metric: definition.metric ?? stored?.metric ?? undefined,
    schedule,
    feeds,
  };
}

function asFed({ name, kind = "tabular", columns }: Pick<Model, "name" | "columns"> & { kind?: Model["kind"] }): Fed {
  return { name, kind, columns: kind === "traffic" ? { ...CALL_ROLES, ...columns } : columns };
}

function create(ctx: Context, { schedule, ...fields }: Definition): Promise<unknown> {
  if (fields.kind === "llm") return createLlm(ctx, fields);
  const { feeds, ...model } = fields;
  return model.kind === "traffic" ? createTraffic(ctx, model) : createModel(ctx, model);
}

async function planEdit(ctx: Context, wanted: Definition, changes: Change[]): Promise<Step[]> {
  const { name } = wanted;
  const fields: Record<string, unknown> = { tags: [], ...wanted };
  const edit: Record<string, unknown> = {};
  const llmEdit: Record<string, unknown> = {};
  const fixed = ["kind", "task"].find((key) => changes.some(({ path }) => path[0] === key));
  if (fixed) throw new DriftpenError("conflict", `Its ${fixed} cannot change. Delete it first, or use another name.`);

  for (const [key, inner] of changes.map(({ path }) => path)) {
    if (key === "columns" || key === "settings") {
      const value = (fields[key] as Record<string, unknown>)[inner] ?? null;
      edit[key] = { ...(edit[key] as object), [inner]: value };
    } else if (key in ModelEdit.shape) edit[key] = fields[key] ?? null;
    else if (key in LlmSettings.shape) llmEdit[key] = fields[key];
  }
  const steps: Step[] = [];
  if (Object.keys(edit).length > 0) steps.push(await prepareEdit(ctx, name, edit));
  if (Object.keys(llmEdit).length > 0) steps.push((tx) => updateLlm(within(ctx, tx), name, llmEdit));
  return steps;
}

/** Down to the values that are not sets of keys. A list is one value. */
function differences(from: unknown, to: unknown, path: string[] = []): Change[] {
  const [before, after] = [from, to].map(keysOf);
  if (!before || !after || (from ?? to ?? null) === null) {
    const change = { path, from: from ?? null, to: to ?? null };
    return isDeepStrictEqual(change.from, change.to) ? [] : [change];
  }
  const keys = new Set([...after.keys(), ...before.keys()]);
  return [...keys].flatMap((key) => differences(before.get(key), after.get(key), [...path, key]));
}

function keysOf(value: unknown): Map<string, unknown> | null {
  if (value === undefined || value === null) return new Map();
  return typeof value === "object" && !Array.isArray(value) ? new Map(Object.entries(value)) : null;
}
