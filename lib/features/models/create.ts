import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { METRICS } from "@/lib/core/metrics/performance";
import { CallRoles, ColumnRoles } from "@/lib/core/models/column-roles";
import { ModelSettings, TrafficSettings } from "@/lib/core/models/settings";
import { Tags } from "@/lib/core/models/tags";
import { TASKS } from "@/lib/core/target";
import { CALL_ROLES, callSchema } from "@/lib/core/traffic/calls";
import { MlflowLink } from "@/lib/core/versions/mlflow";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { models } from "@/lib/platform/db/schema/models";
import { type Tx, write } from "@/lib/platform/db/write";
import { describeModel, type Model, type ModelWithVersions } from "./queries/models";
import { requireSoundModel } from "./soundness";

/** Any text that can stand as one segment of a path. `new` is the dashboard's form. */
export const ModelName = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "cannot hold control characters")
  .refine((name) => name.isWellFormed(), "cannot hold half of a character")
  .refine((name) => ![".", "..", "new"].includes(name), "this name is reserved");

export const NewModel = z.strictObject({
  kind: z.literal("tabular").optional(),
  name: ModelName,
  description: z.string().trim().max(2000).default(""),
  tags: Tags.optional(),
  owner: z.string().trim().min(1).max(200).nullish(),
  task: z.enum(TASKS),
  columns: ColumnRoles.default({}),
  metric: z.enum(METRICS).optional(),
  positive_class: z
    .union([z.string().max(200), z.number(), z.boolean()])
    .transform(String)
    .nullish(),
  trainer: z.string().max(200).nullish(),
  deploy_hook: z.string().max(200).nullish(),
  mlflow: MlflowLink.nullish(),
  settings: ModelSettings.default({}),
});

export function createModel(
  ctx: Context,
  input: z.output<typeof NewModel> & { sample?: boolean },
): Promise<ModelWithVersions> {
  permit(ctx, "manage");
  requireSoundModel(ctx, input);
  return write(ctx, async (tx) => {
    const { name } = await insertModel(tx, { ...input, kind: "tabular" });
    return describeModel(tx, name);
  });
}

export const NewTraffic = NewModel.pick({ name: true, description: true, tags: true, owner: true }).extend({
  kind: z.literal("traffic"),
  columns: CallRoles.default({}),
  settings: TrafficSettings.default({}),
});

/** A model of rows whose columns are fixed but for its segments, and which has no champion. */
export function createTraffic(
  ctx: Context,
  input: z.output<typeof NewTraffic> & { sample?: boolean },
): Promise<ModelWithVersions> {
  permit(ctx, "manage");
  requireSoundModel(ctx, { ...input, task: null });
  const columns = { ...CALL_ROLES, ...input.columns };
  return write(ctx, async (tx) => {
    const { name } = await insertModel(tx, { ...input, columns, schema: callSchema(columns.segments) });
    return describeModel(tx, name);
  });
}

export async function insertModel(tx: Tx, fields: Omit<typeof models.$inferInsert, "created_at">): Promise<Model> {
  const [model] = await tx.db
    .insert(models)
    .values({ ...fields, created_at: tx.now })
    .onConflictDoNothing()
    .returning();
  if (!model) throw new DriftpenError("conflict", `A model named "${fields.name}" already exists.`);
  await audit(tx, "model.created", model.name, { kind: model.kind });
  return model;
}
