import { quoteText } from "@/lib/platform/sql";

/** What programs write for a missing value, and nobody would name a category. */
export const MISSING_ANYWHERE = ["", "null", "NULL", "NaN", "nan", "<NA>", "#N/A", "\\N"];

/** In lower case. Among words these may be values: NA is Namibia, and None is a kind of discount. */
const MISSING_AMONG_NUMBERS = new Set([
  ...MISSING_ANYWHERE.map((text) => text.toLowerCase()),
  ...["na", "n/a", "n.a.", "none", "nil", "nat", "missing", "undefined", "?", "-", "--", "–", "—", "."],
  ...["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"],
]);

/** Whether a trimmed cell, in a column of numbers or times, stands for no value. */
export function isMissingNumber(text: string, missing: string[]): boolean {
  return MISSING_AMONG_NUMBERS.has(text.toLowerCase()) || missing.includes(text);
}

export function isMissingNumberSql(text: string, missing: string[]): string {
  const usual = `lower(${text}) IN (${[...MISSING_AMONG_NUMBERS].map(quoteText)})`;
  return `(${usual} OR ${text} IN (${["", ...missing].map(quoteText)}))`;
}
