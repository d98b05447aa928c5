import { readFile } from "node:fs/promises";
import type { BoostedModel } from "@/lib/core/learner/model";

/** The built-in learner's artifact. */
export async function readModel(path: string): Promise<BoostedModel> {
  return JSON.parse(await readFile(path, "utf8"));
}
