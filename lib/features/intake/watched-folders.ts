import { existsSync, type Stats } from "node:fs";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDriftpenError, messageOf } from "@/lib/core/errors";
import { clearIncident, isIncidentOpen, recordIncident } from "@/lib/features/alerts/incidents";
import { findModel } from "@/lib/features/models/queries/models";
import { SECOND } from "@/lib/platform/clock";
import type { Config } from "@/lib/platform/config";
import type { Context } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";
import { sha256Of } from "@/lib/platform/files";
import { addBatch } from "./add-batch";
import { addLabels } from "./add-labels";
import { RowConflict } from "./intake";

type Folder = Config["watched_folders"][number];

/** How programs name a file that they are still writing, or one that holds no rows. */
const UNFINISHED = /^[._~]|\.(tmp|temp|part|partial|filepart|crdownload|crc)$/i;

/** Takes in the finished files of each watched folder. One folder's trouble does not hold up the others. */
export async function takeInWatchedFiles(ctx: Context, stopping: AbortSignal): Promise<void> {
  for (const folder of ctx.config.watched_folders) {
    const key = `unread:${folder.path}`;
    try {
      for (const name of await finishedFiles(ctx, folder)) if (!stopping.aborted) await takeIn(ctx, folder, name);
      if (await isIncidentOpen(ctx, key)) await write(ctx, (tx) => clearIncident(tx, key));
    } catch (error) {
      if (stopping.aborted) return;
      const cause = existsSync(folder.path) ? messageOf(error) : "The folder does not exist. Is its disk mounted?";
      const description = `No ${folder.kind} are being taken from ${folder.path}. ${cause}`;
      const incident = { key, description, model_name: folder.model, source: "watched folder" };
      await write(ctx, (tx) => recordIncident(tx, { ...incident, kind: "source", severity: "high" }));
    }
  }
}

async function finishedFiles(ctx: Context, { path, settle_seconds }: Folder): Promise<string[]> {
  // A copy that keeps its source's time has an old mtime, but a new ctime.
  const hasSettled = (file: Stats): boolean =>
    file.isFile() && Math.max(file.mtimeMs, file.ctimeMs) + settle_seconds * SECOND <= +ctx.clock();
  // Spark marks a folder of parts once it has written them all.
  const isFinished = async (entry: string): Promise<boolean> => {
    const found = await stat(entry);
    return hasSettled(found.isDirectory() ? await stat(join(entry, "_SUCCESS")) : found);
  };
  const names = (await readdir(path)).filter((name) => !UNFINISHED.test(name)).sort();
  const settled = await Promise.all(names.map((name) => isFinished(join(path, name)).catch(() => false)));
  return names.filter((_, index) => settled[index]);
}

/** A crash between storing and moving sends the file again: a batch's key makes that harmless, and so are labels. */
async function takeIn(ctx: Context, folder: Folder, name: string): Promise<void> {
  const path = join(folder.path, name);
  const digest = await sha256Of(path);
  const key = `folder:${folder.path}`;
  const moveTo = async (place: string): Promise<string> => {
    const destination = join(folder.path, place, `${digest.slice(0, 8)}-${name}`);
    await mkdir(join(folder.path, place), { recursive: true });
    // A folder, unlike a file, cannot be renamed over its earlier copy.
    await rm(destination, { recursive: true, force: true });
    await rename(path, destination);
    return destination;
  };

  try {
    if (folder.kind === "labels") await addLabels(ctx, folder.model, { path });
    else await addBatch(ctx, folder.model, { path }, { key: `file:${name}:${digest}` });
  } catch (error) {
    if (!isDriftpenError(error)) throw error;
    if (error.code !== "invalid_input" && error.code !== "too_large" && !(error instanceof RowConflict)) throw error;
    // A refusal may quote a short cell, or a first row that it took for the header, and an incident reaches channels.
    const model = await findModel(ctx, folder.model);
    const isPrivate = model?.kind === "traffic" || model?.schema?.some(({ type }) => type === "text");
    const description = `${name} was set aside. ${isPrivate ? "The reason is in a file beside it." : error.message}`;
    const incident = { key, description, model_name: folder.model, source: "watched folder" };
    await write(ctx, (tx) => recordIncident(tx, { ...incident, kind: "ingestion", severity: "high" }));
    return writeFile(`${await moveTo("rejected")}.reason.txt`, `${error.message}\n`);
  }
  await moveTo("done");
  await write(ctx, (tx) => clearIncident(tx, key));
}
