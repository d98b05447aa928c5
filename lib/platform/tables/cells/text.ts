import { quoteText } from "@/lib/platform/sql";
import { isMissingNumber, isMissingNumberSql, MISSING_ANYWHERE } from "./missing";
import { patternSql, type Rewrite, rewrite, rewriteSql } from "./rewrites";

/** How a column's text becomes its values. */
export interface TextRules {
  missing: string[];
  /** The categories are numbers or truth values, so NA is no category. */
  coded: boolean;
  /** An identifier keeps its spelling. Among categories, TRUE is true and 1.0 is 1. */
  exact: boolean;
}

const PADDING = " \t\r\n\u00a0";
const PADDED = new RegExp(`^[${PADDING}]|[${PADDING}]$`);
const CATEGORY: Rewrite[] = [
  [/^true$/i, "true"],
  [/^false$/i, "false"],
  [/^(-?[0-9]+)[.,]0{1,2}$/, "$1"],
];
const ANY_CATEGORY_STEP = new RegExp(CATEGORY.map(([{ source }]) => source).join("|"), "i");

export function trimmed(text: string): string {
  if (!PADDED.test(text)) return text;
  let [start, end] = [0, text.length];
  while (start < end && PADDING.includes(text[start])) start++;
  while (end > start && PADDING.includes(text[end - 1])) end--;
  return text.slice(start, end);
}

/** For Trino too, which `trimmedSql` is not. */
export function plainTrimSql(cell: string): string {
  return `trim(${cell}, ${quoteText(PADDING)})`;
}

/** DuckDB's `trim` builds a set for every cell, so it sees only those with an end that could be padding. */
export function trimmedSql(cell: string, then = (text: string): string => text): string {
  const mayBePadded = `least(unicode(${cell}) % 160, unicode((${cell})[-1]) % 160) <= 32`;
  return `CASE WHEN ${mayBePadded} THEN ${then(plainTrimSql(cell))} ELSE ${then(cell)} END`;
}

/** For a check, which cleans each distinct text once. `cleanTextSql` does the same to every row that is stored. */
export function cleanText(raw: string, { missing, coded, exact }: TextRules): string | null {
  const text = trimmed(raw);
  if (MISSING_ANYWHERE.includes(text) || missing.includes(text) || (coded && isMissingNumber(text, []))) return null;
  return exact ? text : rewrite(text.normalize(), CATEGORY);
}

export function cleanTextSql(cell: string, { missing, coded, exact }: TextRules): string {
  return trimmedSql(cell, (text) => {
    const blank = `${text} IN (${[...MISSING_ANYWHERE, ...missing].map(quoteText)})`;
    const category = `CASE WHEN ${mayBeRewrittenSql(text)} THEN ${rewriteSql(text, CATEGORY)} ELSE nfc_normalize(${text}) END`;
    return `CASE WHEN ${coded ? `${blank} OR ${isMissingNumberSql(text, [])}` : blank} THEN NULL ELSE ${exact ? text : category} END`;
  });
}

/** The same, faster where most cells are among `seen`: a look-up in an ENUM takes half the time of the cleaning. */
export function cleanCategorySql(cell: string, rules: TextRules, seen: Set<string>): string {
  const clean = [...seen].filter((text) => cleanText(text, rules) === text && !text.includes("\0")).map(quoteText);
  if (clean.length === 0) return cleanTextSql(cell, rules);
  return `CASE WHEN TRY_CAST(${cell} AS ENUM(${clean})) IS NULL THEN ${cleanTextSql(cell, rules)} ELSE ${cell} END`;
}

/** A pattern costs ten times what a length does, so it sees only what starts like a number or is as short as `false`. */
function mayBeRewrittenSql(text: string): string {
  return `CASE WHEN ${text} < ':' OR strlen(${text}) <= 5 THEN regexp_matches(${text}, ${patternSql(ANY_CATEGORY_STEP)}) END`;
}
