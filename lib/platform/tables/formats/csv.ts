import { group } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import { quoteText } from "@/lib/platform/sql";
import { quotePath } from "@/lib/platform/tables/duckdb";
import { checkLimit, LIMITS, tooLarge } from "@/lib/platform/tables/limits";
import { readBytes, readLines, readTail, textDecoder, wrongEncoding } from "./bytes";
import { type CsvLayout, findLayout } from "./csv-layout";
import { type Cell, SAMPLE_ROWS, type Source } from "./source";

const HEAD_BYTES = 2 ** 17;
const LEAST_HEAD_LINES = 100;

/** DuckDB's own sniffer misreads silently, so it is told everything and guesses nothing. */
export async function openCsv(path: string): Promise<Source> {
  const { layout, whole, bytes } = await readLayout(path);
  const { delimiter, skip, headers, rows } = layout;
  checkLimit("columns", headers.length);
  const { tail, size } = await readTail(path);
  refuseTotals(tail, layout);
  const sampled = rows.slice(0, SAMPLE_ROWS);
  // In a table of one column, a blank line is a missing value.
  const filter = headers.length > 1 ? `WHERE ${headers.map((_, i) => `c${i} IS NOT NULL`).join(" OR ")}` : "";
  return {
    delimiter,
    columns: headers.map((header) => ({ header, holds: "text" })),
    samples: async (indexes) => indexes.map((i) => sampled.map((row) => row[i] ?? "")),
    sampledWhole: whole && rows.length <= SAMPLE_ROWS,
    likelyRows: (rows.length * size) / bytes,
    scan(plainNumbers) {
      const types = headers.map((_, i) => `c${i}: '${plainNumbers.includes(i) ? "DOUBLE" : "VARCHAR"}'`);
      return `(FROM read_csv(${quotePath(path)}, auto_detect = false, header = false, skip = ${skip},
        delim = ${quoteText(delimiter)}, quote = '"', escape = '"', compression = 'none', hive_partitioning = false,
        max_line_size = ${LIMITS.rowBytes.most}, buffer_size = ${2 * LIMITS.rowBytes.most},
        columns = {${types.join(", ")}}) ${filter})`;
    },
    places: (cells) => linesOf(path, skip, cells),
  };
}

/** Finds them all in one reading. Blank lines and quoted line breaks push a row down, never up. */
async function linesOf(path: string, skip: number, cells: Cell[]): Promise<string[]> {
  if (cells.length === 0) return [];
  const all = cells.map(({ row, text }) => ({ least: skip + row + 1, start: text.split(/["\r\n]/)[0], line: 0 }));
  const byLeast = group(all, ({ least }) => least);
  let [number, left] = [0, all.length];
  let sought: typeof all = [];
  for await (const line of readLines(path)) {
    sought.push(...(byLeast.get(++number) ?? []));
    if (sought.length === 0) continue;
    for (const cell of sought) cell.line = number;
    const still = sought.filter(({ start }) => !line.includes(start));
    [left, sought] = [left - sought.length + still.length, still];
    if (left === 0) break;
  }
  return all.map(({ line }) => `line ${line || number}`);
}

/** A spreadsheet's sum would pass for one huge value in every column. */
function refuseTotals(tail: string, { delimiter, rows }: CsvLayout): void {
  const last = tail.split(/[\r\n]/).findLast((line) => /[\p{L}\d]/u.test(line)) ?? "";
  const label = last.split(delimiter).find((cell) => cell.trim() !== "") ?? "";
  const isTotal = (cell: string): boolean => /^\W*(grand )?(totals?|sum)\W*$/i.test(cell);
  if (!isTotal(label) || rows.length < 2 || rows.slice(0, -1).some((row) => row.some(isTotal))) return;
  throw new DriftpenError("invalid_input", `The last line, which starts with ${label}, is a row of totals. Remove it.`);
}

async function readLayout(
  path: string,
  length = HEAD_BYTES,
): Promise<{ layout: CsvLayout; whole: boolean; bytes: number }> {
  const bytes = await readBytes(path, length);
  const whole = bytes.length < length;
  const head = textDecoder("utf-8")(bytes);
  if (head.slice(0, 4).includes("\0")) throw wrongEncoding("utf-8");
  const lines = head.split(/[\r\n]+/, LEAST_HEAD_LINES).length;
  if (!whole && lines < LEAST_HEAD_LINES && length <= 2 * LIMITS.rowBytes.most) return readLayout(path, 4 * length);
  if (!whole && lines === 1) throw tooLarge("rowBytes", "line 1");
  return { layout: findLayout(head, whole), whole, bytes: bytes.length };
}

/** Puts DuckDB's complaint about a CSV file in the user's terms. */
export function csvRefusal(message: string): DriftpenError | null {
  const line = /CSV Error on Line: (\d+)/.exec(message)?.[1];
  const place = line ? `Line ${line}` : "A line";
  const refuse = (text: string): DriftpenError => new DriftpenError("invalid_input", `${place} ${text}`);
  const fields = /Expected Number of Columns: (\d+) Found: (\d+)/.exec(message);
  if (fields && Number(fields[2]) > Number(fields[1])) {
    return refuse(
      `has more fields than the header's ${fields[1]}. Put quotes around a value that holds the separator.`,
    );
  }
  if (fields) return refuse(`has only ${fields[2]} of the header's ${fields[1]} fields. Was it cut short?`);
  if (/Invalid unicode/i.test(message)) return wrongEncoding("utf-8", place);
  if (/Maximum line size/i.test(message)) return tooLarge("rowBytes", place.toLowerCase());
  if (/unterminated quote/i.test(message)) {
    return refuse('has a quote that is not closed, or text after one. Write a quote inside a value as "".');
  }
  return /CSV/.test(message) ? refuse("is not valid CSV. Check its quotes and line ends.") : null;
}
