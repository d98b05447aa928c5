import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

/** A page's code blocks that are marked `test`, in order. */
export function testedBlocks(page: string) {
  const text = readFileSync(join(import.meta.dirname, "../..", page), "utf8");
  return [...text.matchAll(/^```\w+ test\n(.*?)^```/gms)].map(([, code]) => code);
}

/** Runs a block as a reader would, stopping at the first command that fails, and gives what it printed. */
export async function runBlock(code: string, cwd: string, env = {}) {
  return (await execa("bash", ["-ec", code], { cwd, env })).stdout;
}
