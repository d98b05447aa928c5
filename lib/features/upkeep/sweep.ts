import { readdir, stat } from "node:fs/promises";
import { listNamedFiles } from "@/lib/features/backups/queries";
import { HOUR } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { dataPath, discardFiles } from "@/lib/platform/files";

/** Longer than any request or backup holds a file that no row names. */
const SPARED_MS = 6 * HOUR;
/** Only what `keepFile` and uploads make. Logs and deployed folders are named otherwise. */
const OURS = /^[0-9a-f-]{36}(\.[a-z.]+)?$/;

/** Removes the files that a crash, a merge or retention has left with no row to name them. */
export async function sweepStrayFiles(ctx: Context): Promise<void> {
  const list = async (folder: string): Promise<string[]> => readdir(dataPath(ctx, folder)).catch(() => []);
  const named = new Set(await listNamedFiles(ctx));
  for (const folder of ["uploads", ...(await list("models")).map((id) => `models/${id}`)]) {
    for (const name of await list(folder)) {
      const path = `${folder}/${name}`;
      if (named.has(path) || !OURS.test(name)) continue;
      const file = await stat(dataPath(ctx, path)).catch(() => null);
      // By the real clock, as the file's time is.
      if (file?.isFile() && file.mtimeMs < Date.now() - SPARED_MS) await discardFiles(ctx, [path]);
    }
  }
}
