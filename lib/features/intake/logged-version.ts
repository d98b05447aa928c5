// What the `version` column tells the registry: the first champion's name, and that a promoted version is live.
import { and, desc, eq, gt, sql } from "drizzle-orm";
import { LASTING } from "@/lib/core/triage/rules";
import { versionNamed } from "@/lib/core/versions/names";
import { servingVersionOf } from "@/lib/core/versions/stages";
import { awaitsConfirmation, confirm } from "@/lib/features/models/champion";
import { describeModel, type Model, type ModelWithVersions, type Version } from "@/lib/features/models/queries/models";
import { countWaitingRows } from "@/lib/features/models/queries/waiting";
import { updateVersion } from "@/lib/features/models/versions";
import type { Context, Reader } from "@/lib/platform/context";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { type Tx, write } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import type { LoggedVersion } from "@/lib/rows/logged-version";
import { areWaiting, countRows, listRowFiles, listUncheckedFiles, type RowFile } from "./queries/files";
import { pathsOf } from "./store";

/** Reads a new batch's `version` column, but only when it could show that a version is live. */
export async function peekAtVersion(
  ctx: Context,
  { name, columns }: Model,
  batch: Pick<RowFile, "path">,
): Promise<LoggedVersion | null> {
  if (!columns.version) return null;
  const model = await describeModel(ctx, name);
  if (!model.versions.some((each) => awaitsConfirmation(model, each))) return null;
  const logged = await readVersion(ctx, model, [batch], await listUncheckedFiles(ctx, model));
  // A shadow's or a canary's rows may come in a file of their own, so only a whole window shows that it serves alone.
  return logged && !(await listLatelyBeside(ctx, model)).includes(logged.label) ? logged : null;
}

/** Rows that bear a promoted version's name, and no other, show that it is live. Gives whether these do. */
export async function heedLoggedVersion(
  tx: Tx,
  { name }: Model,
  { label, rows, is_alone }: LoggedVersion,
): Promise<boolean> {
  const model = await describeModel(tx, name);
  const awaited = findAwaited(model, label);
  if (!awaited || !is_alone) return false;
  await confirm(tx, model, awaited, "logged_rows", rows);
  await enqueueJob(tx, "withdraw_moot", { model_name: name }, { model_name: name });
  return true;
}

/** Comes before a new window's check. Gives true if a version has gone live, so that the window is now that one's. */
export async function heedWindow(ctx: Context, { name, columns }: Model, files: RowFile[]): Promise<boolean> {
  if (!columns.version || files.length === 0) return false;
  const model = await describeModel(ctx, name);
  const isAwaiting = model.versions.some((each) => awaitsConfirmation(model, each));
  const beside = isAwaiting ? await listLatelyBeside(ctx, model) : [];
  const unnamed = findUnnamed(model);
  const logged = unnamed || beside.length > 0 ? await readVersion(ctx, model, files) : null;
  if (!logged) return false;
  return write(ctx, async (tx) => {
    if (!(await areWaiting(tx, files))) return false;
    const isFree = unnamed && (versionNamed(model.versions, logged.live) ?? unnamed) === unnamed;
    if (isFree) await updateVersion(tx, unnamed, { label: logged.live });
    // The windows that wait behind this one are its own too.
    const rows = logged.rows + (await countWaitingRows(tx, model)) - countRows(files);
    return beside.includes(logged.label) && heedLoggedVersion(tx, model, { ...logged, rows });
  });
}

/** The version of this logged name, if rows of its own would show that it is live. */
export function findAwaited(model: ModelWithVersions, label: string): Version | undefined {
  const named = versionNamed(model.versions, label);
  return named && awaitsConfirmation(model, named) ? named : undefined;
}

/** The user's first champion came with a name of its own, which its first window gives away. */
function findUnnamed(model: ModelWithVersions): Version | undefined {
  const first = model.versions.at(-1);
  return first?.origin === "user" && first.label === null && first.version === servingVersionOf(model)
    ? first
    : undefined;
}

async function readVersion(
  ctx: Context,
  model: Model,
  files: Pick<RowFile, "path">[],
  waiting: RowFile[] = [],
): Promise<LoggedVersion | null> {
  const { version } = model.columns;
  if (!version) return null;
  return ctx.compute("readLoggedVersion", {
    roles: { ...model.columns, version },
    paths: pathsOf(ctx, files),
    waiting: pathsOf(ctx, waiting),
    reference: pathsOf(ctx, await listRowFiles(ctx, model, "reference")),
  });
}

/** The shadows and canaries of the newest checks. A shadow may miss a window or two. */
async function listLatelyBeside({ db }: Reader, model: Model): Promise<string[]> {
  const newest = await db
    .select({ names: sql<string | null>`${checkReports.report} -> '$.versions.beside'` })
    .from(checks)
    .innerJoin(checkReports, eq(checkReports.check_id, checks.id))
    .where(and(eq(checks.model_id, model.id), gt(checks.rows, 0)))
    .orderBy(desc(checks.id))
    .limit(LASTING);
  return newest.flatMap(({ names }): string[] => JSON.parse(names ?? "[]"));
}
