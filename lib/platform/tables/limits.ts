import { DriftpenError } from "@/lib/core/errors";

const MIB = 2 ** 20;

export const LIMITS = {
  /** Of a file, and of what it holds once decompressed. */
  bytes: { most: 8192 * MIB, words: "A table may hold at most 8 GiB, also once decompressed" },
  /** A few kilobytes of gzip can hold gigabytes. Real tables shrink by far less than this. */
  expansion: { most: 500, words: "A compressed table past 64 MiB may be at most 500 times its file's size" },
  /** A workbook is read in memory. */
  workbookBytes: { most: 256 * MIB, words: "A workbook may hold at most 256 MiB once unpacked; save it as CSV" },
  columns: { most: 2000, words: "A table may have at most 2,000 columns" },
  cells: { most: 2e9, words: "A table may have at most 2 billion cells" },
  rows: { most: 1e8, words: "A table may have at most 100 million rows" },
  nameLength: { most: 500, words: "A column's name may have at most 500 characters" },
  rowBytes: { most: 2 * MIB, words: "A row, and so a cell, may hold at most 2 MiB" },
  jsonDepth: { most: 32, words: "JSON may be nested at most 32 levels deep" },
} as const;

export const FREE_EXPANSION_BYTES = 64 * MIB;

export function tooLarge(limit: keyof typeof LIMITS, place?: string): DriftpenError {
  return new DriftpenError("too_large", `${LIMITS[limit].words}${place ? ` (${place})` : ""}.`);
}

export function checkLimit(limit: keyof typeof LIMITS, amount: number, place?: string): void {
  if (amount > LIMITS[limit].most) throw tooLarge(limit, place);
}
