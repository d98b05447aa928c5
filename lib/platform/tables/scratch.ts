import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives a new path each time, in a private folder. */
export type Scratch = () => string;

export async function withScratch<Result>(work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "driftpen-"));
  let paths = 0;
  try {
    return await work(() => join(folder, String(paths++)));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
