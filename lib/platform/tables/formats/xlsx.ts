import { readFile, stat } from "node:fs/promises";
import { csvFormatRow } from "d3-dsv";
import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import { checkLimit } from "@/lib/platform/tables/limits";

/** The first sheet that holds anything, as CSV with a line for each of its rows. */
export async function* workbookAsCsv(path: string): AsyncIterable<string> {
  checkLimit("workbookBytes", (await stat(path)).size);
  try {
    const sheets = await readWorkbook(withinLimits(await readFile(path)), { parseNumber: (text) => text });
    const rows = sheets.find(({ data }) => data.length > 0)?.data ?? [];
    yield rows.map((row) => `${csvFormatRow(row.map(cellText))}\n`).join("");
  } catch (error) {
    if (isDriftpenError(error)) throw error;
    throw new DriftpenError("invalid_input", "The file is a zip archive, but not a readable xlsx workbook.");
  }
}

/** Unpacks no more than each part declares and packs it again, so that a false size cannot get past the limit. */
function withinLimits(archive: Uint8Array): Buffer {
  let bytes = 0;
  const parts = unzipSync(archive, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      bytes += originalSize;
      checkLimit("workbookBytes", bytes);
      return true;
    },
  });
  return Buffer.from(zipSync(parts, { level: 0 }));
}

function cellText(cell: unknown): string {
  return cell instanceof Date ? cell.toISOString() : String(cell ?? "");
}
