// A model's stored files, read again under other roles and types. Nothing here is named by a row until the caller commits.
import { isDeepStrictEqual } from "node:util";
import { DriftpenError } from "@/lib/core/errors";
import { namingColumns, probabilityColumns } from "@/lib/core/models/column-roles";
import { counted, strayCell } from "@/lib/core/words";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { dataPath, keepFile, keepFiles } from "@/lib/platform/files";
import type { Schema } from "@/lib/platform/tables/options";
import type { RowFile } from "./queries/files";
import { declaredTypes, readOptionsOf } from "./reading";
import { pathsOf } from "./store";

type File = Pick<RowFile, "path" | "first_time" | "last_time">;

/** The columns that have become a label, an output or a weight, and so must make sense as one. */
export function listNewOutputs({ columns: was }: Model, { columns: is }: Model): string[] {
  const named = (["label", "prediction", "score", "weight"] as const).flatMap((role) =>
    was[role] === is[role] ? [] : (is[role] ?? []),
  );
  return isDeepStrictEqual(was.probabilities, is.probabilities) ? named : [...named, ...probabilityColumns(is)];
}

/** The columns whose cells must be read again. A new output's classes may need respelling, and a new time must parse. */
export function listRetyped(before: Model, after: Model): string[] {
  const [was, is] = [declaredTypes(before), declaredTypes(after)];
  const schema = before.schema ?? [];
  const stored = { ...Object.fromEntries(schema.map(({ name, type }) => [name, type])), ...was };
  const retyped = Object.keys({ ...was, ...is }).filter((name) => is[name] !== stored[name]);
  const reassigned = [
    ...listNewOutputs(before, after),
    ...(before.columns.time === after.columns.time ? [] : [after.columns.time ?? []].flat()),
  ];
  const blanked = isDeepStrictEqual(before.settings.missing, after.settings.missing) ? [] : schema;
  return [
    ...new Set([...retyped, ...reassigned, ...blanked.filter(({ type }) => type !== "time").map(({ name }) => name)]),
  ];
}

/** With the types that its columns now have. Those that the model's schema leaves out are inferred. */
export async function reread<Read extends File>(
  ctx: Context,
  model: Model,
  file: Read,
  columns: string[],
): Promise<Read & { schema: Schema }> {
  const { time } = model.columns;
  const times = time === undefined && { first_time: null, last_time: null };
  if (columns.length === 0) return { ...file, ...times, schema: [] };
  const isNewTime = time !== undefined && columns.includes(time);
  const options = { ...readOptionsOf(model), encoding: undefined, time: isNewTime ? time : undefined };
  const { path, result } = await keepFile(ctx, model.id, "parquet", (destination) =>
    ctx.compute("retypeRows", { path: dataPath(ctx, file.path), columns, options, destination }),
  );
  const found = isNewTime && result && { first_time: result.first_time, last_time: result.last_time };
  return { ...file, ...times, ...found, path, schema: result?.schema ?? [] };
}

export function areRenamed(before: Model, after: Model): boolean {
  return !isDeepStrictEqual(namingColumns(before.columns), namingColumns(after.columns));
}

/** A model, with its files of rows as they are under it. */
interface Side {
  model: Model;
  batches: RowFile[];
}

/** Rows that came to share a name would take each other's labels. */
export async function requireNamesApart(ctx: Context, before: Side, after: Side): Promise<void> {
  const count = ({ model: { columns }, batches }: Side): Promise<[number, string | null]> | [number, null] =>
    columns.id && batches.length > 0
      ? ctx.compute("countNamesakes", { paths: pathsOf(ctx, batches), roles: { ...columns, id: columns.id } })
      : [0, null];
  const [rows, example] = await count(after);
  if (rows === 0 || rows <= (await count(before))[0]) return;
  const names = namingColumns(after.model.columns).map((name) => `\`${name}\``);
  throw new DriftpenError(
    "conflict",
    `${counted(rows, "stored row")} would have the same ${names.join(" and ")} as another, such as ${strayCell(example ?? "")}. Choose an id, or an id and a time, that tell the rows apart.`,
  );
}

/** Each file of labels under its rows' new names, with the files that hold those rows. */
export async function renameLabels(
  ctx: Context,
  before: Side,
  after: Side,
  labels: RowFile[],
): Promise<(RowFile & { file_ids: number[] })[]> {
  const { columns } = after.model;
  if (!columns.id || labels.length === 0) return [];
  const roles = { ...columns, id: columns.id };
  // Labels from before the model lost its id are still under names of their own.
  const was = before.model.columns.id ? before : after;
  const files = after.batches.map(({ id, path }, place) => ({
    id,
    before: dataPath(ctx, was.batches[place].path),
    after: dataPath(ctx, path),
  }));
  const { paths, result } = await keepFiles(ctx, after.model.id, "parquet", labels.length, (destinations) =>
    ctx.compute("renameLabels", {
      labels: pathsOf(ctx, labels),
      files,
      before: { id: roles.id, ...was.model.columns },
      after: roles,
      destinations,
    }),
  );
  return labels.map((file, place) => ({ ...file, ...result[place], path: paths[place] }));
}
