import { csvFormatRows } from "d3-dsv";

export type Cell = string | number | boolean | null | undefined;

/** A spreadsheet runs text that begins so as a formula, unless an apostrophe comes first. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** Lines of CSV for people to open in a spreadsheet, each with its line end. */
export function spreadsheetLines(rows: Cell[][]): string {
  const asText = (cell: Cell): string =>
    typeof cell === "string" && FORMULA.test(cell) ? `'${cell}` : `${cell ?? ""}`;
  return rows.map((row) => `${csvFormatRows([row.map(asText)])}\n`).join("");
}
