import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { create, extract } from "tar";

/** Links are stored as the files that they name, since those may be gone when the version is deployed. */
export function packFolder(folder: string, archive: string): Promise<void> {
  return create({ file: archive, cwd: folder, gzip: true, portable: true, follow: true, strict: true }, ["."]);
}

/** The folder appears whole or not at all. One that exists is left alone, since it may be in service. */
export async function unpackOnce(archive: string, folder: string): Promise<void> {
  if (existsSync(folder)) return;
  const partial = `${folder}.partial`;
  await rm(partial, { recursive: true, force: true });
  await mkdir(partial, { recursive: true });
  await extract({ file: archive, cwd: partial, strict: true, maxDecompressionRatio: Number.POSITIVE_INFINITY });
  await rename(partial, folder);
}
