import { createReadStream } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

const TAIL_BYTES = 64 * 1024;
const MOST_BYTES = 32 * 2 ** 20;

/** The end of a command's output as a terminal would leave it: without colours, or the earlier frames of a progress bar. */
export async function readLogTail(path: string): Promise<string> {
  const size = await sizeOf(path);
  if (size === 0) return "";
  const tail = await text(createReadStream(path, { start: Math.max(0, size - TAIL_BYTES), end: size - 1 }));
  return stripVTControlCharacters(tail)
    .split("\n")
    .map((line) => line.trimEnd().split("\r").at(-1))
    .join("\n");
}

/** Keeps a command that never stops printing from filling the disk. It appends, so it follows the cut. */
export async function trimLog(path: string): Promise<void> {
  if ((await sizeOf(path)) > MOST_BYTES) await writeFile(path, `[earlier output was cut]\n${await readLogTail(path)}`);
}

function sizeOf(path: string): Promise<number> {
  return stat(path).then(
    ({ size }) => size,
    () => 0,
  );
}
