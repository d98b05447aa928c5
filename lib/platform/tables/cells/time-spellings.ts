import { quoteText } from "@/lib/platform/sql";

const YEAR = "((?:19|20)\\d\\d)";
const MONTH = "(0[1-9]|1[0-2])";
const MONTH_NAME = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
const REST_OF_NAME = "(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?";

type Rewrite = [pattern: string, replacement: string];

/** Rarer spellings, each rewritten as a common one, in patterns that JavaScript and DuckDB read alike. */
const REWRITES: Rewrite[] = [
  ["^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? ", ""],
  [`^(\\d\\d)/?${MONTH_NAME}/?${YEAR}:`, "$1 $2 $3 "],
  [`^(\\d\\d)/?${MONTH_NAME}/?${YEAR}$`, "$1 $2 $3"],
  [" (?:gmt|utc)$", ""],
  ["(:\\d\\d),(\\d)", "$1.$2"],
  [`^${YEAR}${MONTH}(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)`, "$1-$2-$3T$4:$5:$6"],
  // A period stands for its first day. Taken for a category, each new one would be a change in the data.
  [`^${YEAR}[-/]${MONTH}$`, "$1-$2-01"],
  [`^${MONTH}/${YEAR}$`, "$2-$1-01"],
  [`^${MONTH_NAME}${REST_OF_NAME}[- ]${YEAR}$`, "1 $1 $2"],
  [`^${YEAR}-?W(\\d\\d)$`, "$1-W$2-1"],
];
const QUARTERS = ["01", "04", "07", "10"].flatMap((month, index): Rewrite[] => [
  [`^${YEAR}[- ]?Q${index + 1}$`, `$1-${month}-01`],
  [`^Q${index + 1}[- ]${YEAR}$`, `$1-${month}-01`],
]);

/** The rules of each spelling. A sample may hold one quarter alone, and later rows the others. */
const SPELLINGS = [...REWRITES.map((rewrite) => [rewrite]), QUARTERS].map((rewrites) =>
  rewrites.map(([source, replacement]) => ({ source, pattern: new RegExp(source, "i"), replacement })),
);
const RULES = SPELLINGS.flat();

export function respell(text: string): string {
  return RULES.reduce((current, { pattern, replacement }) => current.replace(pattern, replacement), text);
}

/** Only the rewrites that the sample needs, since each is one more pass over every cell. */
export function respellSql(text: string, sample: string[]): string {
  const needed = SPELLINGS.filter((rules) => rules.some(({ pattern }) => sample.some((value) => pattern.test(value))));
  return needed
    .flat()
    .reduce(
      (sql, { source, replacement }) =>
        `regexp_replace(${sql}, ${quoteText(source)}, ${quoteText(replacement.replaceAll("$", "\\"))}, 'i')`,
      text,
    );
}
