import { group } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import { quoteText } from "@/lib/platform/sql";
import { quotePath } from "@/lib/platform/tables/duckdb";
import { checkLimit, LIMITS, tooLarge } from "@/lib/platform/tables/limits";
import type { ReadOptions } from "@/lib/platform/tables/options";
import { readBytes, readLines, readTail, textDecoder, wrongEncoding } from "./bytes";
import { type CsvLayout, findLayout } from "./csv-layout";
import { type Cell, SAMPLE_ROWS, type Source } from "./source";

const HEAD_BYTES = 2 ** 17;
const LEAST_HEAD_ROWS = 100;

/** DuckDB's own sniffer misreads silently, so it is told everything and guesses nothing. */
export async function openCsv(
  path: string,
  options: ReadOptions,
  quoteEscape?: "\\",
  isParallel = true,
): Promise<Source> {
  const { head, whole, bytes } = await readHead(path);
  const layout = findLayout(head, whole, options, quoteEscape);
  const { separator, skip, headers, units, rows, notes } = layout;
  checkLimit("columns", headers.length);
  const size = await checkLastLine(path, layout);
  // On one thread, DuckDB drops all that follows a quote that is never closed, and says nothing.
  const parallel = isParallel || (await endsInQuotes(path, layout));
  const isHeader = (row: string[]): boolean =>
    layout.mayRepeatHeader && row[0] === headers[0] && String(row) === String(headers);
  const sampled = rows.slice(0, SAMPLE_ROWS).filter((row) => !isHeader(row));
  const cells = headers.map((_, i) => `c${i}`);
  // In a table of one column, a blank line is a missing value.
  const isFilled = cells.length > 1 ? cells.map((cell) => `${cell} IS NOT NULL`).join(" OR ") : "true";
  const isNoHeader = `c0 IS DISTINCT FROM nullif(${quoteText(headers[0])}, '')
    OR concat(${cells.join(", ',', ")}) <> ${quoteText(String(headers))}`;
  return {
    separator,
    notes,
    columns: headers.map((header, i) => ({ header, holds: "text", unit: units[i]?.trim() })),
    samples: async (indexes) => indexes.map((i) => sampled.map((row) => row[i] ?? "")),
    sampledWhole: whole && rows.length <= SAMPLE_ROWS,
    likelyRows: (rows.length * size) / bytes,
    scan(plainNumbers) {
      const types = cells.map((cell, i) => `${cell}: '${plainNumbers.includes(i) ? "DOUBLE" : "VARCHAR"}'`);
      // A name among plain numbers fails the scan, which is then made again with none.
      const mayMeetHeader = layout.mayRepeatHeader && plainNumbers.length === 0;
      return `(FROM read_csv(${quotePath(path)}, auto_detect = false, header = false, skip = ${skip},
        delim = ${quoteText(separator)}, quote = '"', escape = '${layout.quoteEscape}', compression = 'none',
        hive_partitioning = false, max_line_size = ${LIMITS.rowBytes.most}, buffer_size = ${2 * LIMITS.rowBytes.most},
        parallel = ${parallel}, columns = {${types.join(", ")}}) WHERE (${isFilled}) AND (${mayMeetHeader ? isNoHeader : "true"}))`;
    },
    places: (cells) => linesOf(path, skip, cells),
  };
}

async function endsInQuotes(path: string, { separator, quoteEscape }: CsvLayout): Promise<boolean> {
  let isOpen = false;
  for await (const line of readLines(path)) {
    for (const { 0: marks, index } of line.matchAll(quoteEscape === '"' ? /"+/g : /\\.|"/g)) {
      const startsCell = [undefined, separator].includes(line[index - (line[index - 1] === " " ? 2 : 1)]);
      if (marks[0] === '"' && marks.length % 2 === 1) isOpen = !isOpen && startsCell;
    }
  }
  return isOpen;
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

/** Gives the file's size. */
async function checkLastLine(path: string, { separator, rows }: CsvLayout): Promise<number> {
  const { tail, size } = await readTail(path);
  const lines = String(tail)
    .trimEnd()
    .split(/[\r\n]/);
  // DuckDB drops a last line that is longer than its buffer, and says nothing. `readLines` refuses it.
  if (lines.length === 1 && size > LIMITS.rowBytes.most) {
    const end = (await readTail(path, 2 * LIMITS.rowBytes.most)).tail.toString("latin1").trimEnd();
    if (!/[\r\n]/.test(end.slice(-LIMITS.rowBytes.most))) for await (const _ of readLines(path));
  }
  // A spreadsheet's sum would pass for one huge value in every column.
  const last = lines.findLast((line) => /[\p{L}\d]/u.test(line)) ?? "";
  const label = last.split(separator).find((cell) => cell.trim() !== "") ?? "";
  const isTotal = (cell: string): boolean => /^\W*(grand )?(totals?|sum)\W*$/i.test(cell);
  if (!isTotal(label) || rows.length < 2 || rows.slice(0, -1).some((row) => row.some(isTotal))) return size;
  throw new DriftpenError("invalid_input", `The last line, which starts with ${label}, is a row of totals. Remove it.`);
}

async function readHead(path: string, length = HEAD_BYTES): Promise<{ head: string; whole: boolean; bytes: number }> {
  const bytes = await readBytes(path, length);
  const whole = bytes.length < length;
  const head = textDecoder("utf-8")(bytes);
  if (head.slice(0, 4).includes("\0")) throw wrongEncoding("utf-8");
  const rows = head.replace(/"[^"]*"?/g, "q").split(/[\r\n]+/, LEAST_HEAD_ROWS).length;
  if (!whole && rows < LEAST_HEAD_ROWS && length <= 2 * LIMITS.rowBytes.most) return readHead(path, 4 * length);
  if (!whole && !/[\r\n]/.test(head)) throw tooLarge("rowBytes", "line 1");
  return { head, whole, bytes: bytes.length };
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
