import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DriftpenError } from "@/lib/core/errors";
import { checkLimit } from "@/lib/platform/tables/limits";
import type { Scratch } from "@/lib/platform/tables/scratch";
import { decoded, gunzipped, readBytes, writeChunks } from "./bytes";

/** A file that DuckDB can read as it stands. */
export interface PlainFile {
  path: string;
  format: "csv" | "parquet" | "json_array" | "json_lines";
}

const BYTES_TO_TELL = 4096;
const JSON_OPENING = /^\s*(\{\s*["}]|\[\s*[[{\]])/;

/** Tells the format by content, since an upload has no name, and unpacks or transcodes into scratch files. */
export async function toPlainFile(given: string, encoding: string | undefined, scratch: Scratch): Promise<PlainFile> {
  let path = await regularFile(given, scratch);
  if (await startsWith(path, "\x1f\x8b")) path = await writeChunks(gunzipped(path), scratch());
  if (await startsWith(path, "PAR1\x15")) return { path, format: "parquet" };
  if (await startsWith(path, "PK\x03\x04")) {
    const { workbookAsCsv } = await import("./xlsx");
    return { path: await writeChunks(workbookAsCsv(path), scratch()), format: "csv" };
  }
  if (await startsWith(path, "\xd0\xcf\x11\xe0")) {
    throw new DriftpenError("invalid_input", "The file is an old or encrypted workbook. Save it as xlsx or CSV.");
  }
  let head = await headOf(path);
  // A model's encoding is that of its CSV files, and must not garble the JSON that a program sends beside them.
  if (encoding !== undefined && !/^utf-?8$/i.test(encoding) && !JSON_OPENING.test(head)) {
    path = await writeChunks(decoded(path, encoding), scratch());
    head = await headOf(path);
  }

  const opening = JSON_OPENING.exec(head)?.[1];
  if (!opening) return { path, format: "csv" };
  // DuckDB's JSON reader refuses a byte-order mark.
  if (head.startsWith("\ufeff")) path = await writeChunks(decoded(path, "utf-8"), scratch());
  return { path, format: opening.startsWith("[") ? "json_array" : "json_lines" };
}

async function regularFile(path: string, scratch: Scratch): Promise<string> {
  const stats = await stat(path).catch(() => null);
  if (!stats) throw new DriftpenError("not_found", "There is no such file.");
  if (stats.isDirectory()) throw new DriftpenError("invalid_input", "This is a folder. Name a file in it.");
  checkLimit("bytes", stats.size);
  // A pipe can be read only once, and DuckDB takes a backslash in a pattern for a folder's end.
  const readable = stats.isFile() && !(path.includes("\\") && /[[*?]/.test(path));
  return readable ? path : writeChunks(createReadStream(path), scratch());
}

async function headOf(path: string): Promise<string> {
  return (await readBytes(path, BYTES_TO_TELL)).toString();
}

async function startsWith(path: string, mark: string): Promise<boolean> {
  return (await readBytes(path, mark.length)).toString("latin1") === mark;
}
