// A model's inputs come and go with its versions.
import { isDeepStrictEqual } from "node:util";
import { and, eq, min } from "drizzle-orm";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { nameKey } from "@/lib/core/checks/column-kinds";
import { DriftpenError } from "@/lib/core/errors";
import { ColumnName, ColumnNames } from "@/lib/core/models/column-roles";
import { findLiveVersion, findVersion, getModel, type Model, type Version } from "@/lib/features/models/queries/models";
import { updateVersion } from "@/lib/features/models/versions";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { checks } from "@/lib/platform/db/schema/checks";
import { models } from "@/lib/platform/db/schema/models";
import { type Tx, write } from "@/lib/platform/db/write";
import { inModelsTurn } from "./intake";
import { featuresOf, findOffered } from "./queries/columns";
import { listFilesOfChecks } from "./queries/files";
import { readOptionsOf } from "./reading";
import { askForRework } from "./rescoring";
import { getTabularModel, pathsOf } from "./store";

export const NewColumn = z.strictObject({ name: ColumnName });
export const VersionEdit = z.strictObject({ features: ColumnNames.nullable() });

/** Makes a column that the reference lacks a feature. Its first sound windows become its reference. */
export async function watchColumn(ctx: Context, name: string, column: z.output<typeof NewColumn>): Promise<void> {
  permit(ctx, "manage");
  const model = await getTabularModel(ctx, name);
  if (model.kind === "traffic")
    throw new DriftpenError("conflict", `"${name}" watches live traffic, which has no features.`);
  const { check_id, names } = await findOffered(ctx, model);
  const offered = names.find((each) => nameKey(each) === nameKey(column.name));
  if (!offered) {
    if (model.schema?.some((each) => each.is_added && nameKey(each.name) === nameKey(column.name))) return;
    throw new DriftpenError("conflict", `The latest check found no new column \`${column.name}\`.`);
  }
  const paths = pathsOf(ctx, await listFilesOfChecks(ctx, model, [check_id]));
  const { types, schema } = readOptionsOf(model);
  const stored = paths.length > 0 ? await ctx.compute("readStoredSchema", { paths, options: { types, schema } }) : [];
  const added = stored.find((each) => each.name === offered);
  if (!added) throw new DriftpenError("conflict", "The latest check's rows are gone. Try again after the next one.");

  await inModelsTurn(ctx, model, () =>
    write(ctx, async (tx) => {
      const now = await getModel(tx, name);
      const others = (now.schema ?? []).filter((each) => each.name !== offered);
      await tx.db
        .update(models)
        .set({ schema: [...others, { ...added, is_added: true }] })
        .where(eq(models.id, model.id));
      const live = await findLiveVersion(tx, now);
      if (live?.features) await updateVersion(tx, live, { features: [...new Set([...live.features, offered])] });
      await audit(tx, "column.watched", name, added);
      await askForRework(tx, now, check_id);
    }),
  );
}

/** Says which columns a version takes, and works its windows out again. With null, it takes them all. */
export function setFeatures(
  ctx: Context,
  name: string,
  number: number,
  edit: z.output<typeof VersionEdit>,
): Promise<Version> {
  permit(ctx, "manage");
  return write(ctx, async (tx) => {
    const model = await getModel(tx, name);
    const version = await findVersion(tx, model, number);
    if (!version) throw new DriftpenError("not_found", `"${name}" has no version ${number}.`);
    if (version.origin === "built_in")
      throw new DriftpenError(
        "conflict",
        `Version ${number} is the built-in learner's, and takes the model's features.`,
      );
    const features = edit.features && fitFeatures(model, edit.features);
    if (isDeepStrictEqual(features, version.features)) return version;
    await updateVersion(tx, version, { features });
    await audit(tx, "version.features_set", name, { version: number, features });
    const [{ first }] = await tx.db
      .select({ first: min(checks.id) })
      .from(checks)
      .where(and(eq(checks.model_id, model.id), eq(checks.champion_version, number)));
    await askForRework(tx, model, first);
    return { ...version, features };
  });
}

/** Spells them as the model does. A list with none of its features would leave nothing watched. */
export function fitFeatures(model: Model, features: string[]): string[] {
  const known = new Map(featuresOf(model).map(({ name }) => [nameKey(name), name]));
  if (features.some((name) => known.has(nameKey(name))))
    return features.map((name) => known.get(nameKey(name)) ?? name);
  throw new DriftpenError("invalid_input", "The version takes none of the model's features, so none would be watched.");
}

/** Before a successor says what it takes. Columns that are added for it are then no fault after a rollback. */
export async function settleFeatures(tx: Tx, model: Model): Promise<void> {
  const live = await findLiveVersion(tx, model);
  if (live?.origin !== "user" || live.features) return;
  await updateVersion(tx, live, { features: featuresOf(model).map(({ name }) => name) });
}
