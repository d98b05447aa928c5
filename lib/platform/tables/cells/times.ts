import { quoteText } from "@/lib/platform/sql";
import { trimmedSql } from "./text";
import { respell, respellSql } from "./time-spellings";

export type DateOrder = "dmy" | "mdy";

/** Day and month, in either order, and then the year. */
export const YEAR_LAST = "^(\\d{1,2})[-/.](\\d{1,2})[-/.](\\d{4}|\\d{2})\\b";
const YEAR_FIRST = "^(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})";
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const NAMED = `^(\\d{1,2}[- ]${MONTH}[- ]\\d{2,4}|${MONTH} \\d{1,2},? \\d{4})`;
const WEEK_DAY = "^\\d{4}-W\\d\\d-\\d";
const CLOCK = "\\d{1,2}:\\d\\d(:\\d\\d([.,]\\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\\d\\d(:?\\d\\d)?)?";
const TIME = new RegExp(`(${YEAR_FIRST}|${YEAR_LAST}|${NAMED}|${WEEK_DAY})(,?[t ]${CLOCK})?$`, "i");
const ZONED = "(?i):\\d\\d([.,]\\d+)? ?(z|utc|gmt|[-+]\\d\\d(:?\\d\\d)?)$";

/** Versions such as 1.2.10, and clocks such as 18.00.00, would pass for dates with a short year. */
export function isTime(text: string): boolean {
  const isSpelledAsTime = TIME.test(text) || (/(19|20)\d\d/.test(text) && TIME.test(respell(text)));
  return isSpelledAsTime && !/^(\d\.\d\d?|\d\d?\.(\d|00|1[3-9]|[2-9]\d))\.\d\d$/.test(text);
}

const CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"];
const NAMED_DAYS = ["%d %b %y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d %Y", "%B %d %Y"];
const DAYS = ["%y-%m-%d", "%Y-%m-%d", ...NAMED_DAYS];
const FORMATS = [...DAYS.flatMap((day) => CLOCKS.map((clock) => day + clock)), "%G-W%V-%u"];
const ZONED_FORMATS = NAMED_DAYS.flatMap((day) => [`${day} %H:%M:%S%z`, `${day} %H:%M:%S.%f%z`]);

/** A text cell as a TIMESTAMP in UTC, or NULL. With no order, a date with its year last is not read. */
export function timeSql(cell: string, order: DateOrder | null, sample: string[]): string {
  const reordered = order ? `'${order === "dmy" ? "\\3-\\2-\\1" : "\\3-\\1-\\2"}'` : "'?'";
  const dashed = `regexp_replace(${respellSql(trimmedSql(cell), sample)}, '${YEAR_FIRST}', '\\1-\\2-\\3')`;
  const text = `replace(regexp_replace(${dashed}, '${YEAR_LAST}', ${reordered}), ', ', ' ')`;
  // DuckDB reads an offset only after seconds, and drops it unless the cast is to TIMESTAMPTZ.
  const withSeconds = `regexp_replace(${text}, '([T ]\\d\\d?:\\d\\d) ?([-+A-Za-z])', '\\1:00\\2')`;
  const zoned = `regexp_replace(${withSeconds}, '(?i)(:\\d\\d(?:\\.\\d+)?) ([-+])', '\\1\\2')`;
  const named = sample.some((value) => /[a-z]{3}.*[-+]\d\d:?\d\d$/i.test(value))
    ? `try_strptime(${zoned}, [${ZONED_FORMATS.map(quoteText)}])`
    : "NULL";
  return `CASE WHEN regexp_matches(${cell}, '^\\d{4}-\\d\\d-\\d\\d([T ][\\d:.]+Z?)?$') THEN TRY_CAST(${cell} AS TIMESTAMP)
    WHEN regexp_matches(${text}, '${ZONED}') THEN make_timestamp(epoch_us(coalesce(TRY_CAST(${zoned} AS TIMESTAMPTZ), ${named})))
    WHEN regexp_matches(${text}, '^\\d{4}-[-\\dT :.]+$') THEN TRY_CAST(${text} AS TIMESTAMP)
    WHEN regexp_matches(${text}, '\\d') THEN try_strptime(${text}, [${FORMATS.map(quoteText)}]) END`;
}

/** Each range of numbers that people use for times, and how DuckDB reads it. */
const NUMBERED_TIMES: { from: number; to: number; sql: (value: string) => string }[] = [
  // A spreadsheet counts days from the end of 1899.
  { from: 25_569, to: 73_050, sql: (days) => `epoch_ms(round((${days} - 25569) * 86400000)::BIGINT)` },
  { from: 19_000_101, to: 21_001_231, sql: (digits) => `strptime(${digits}::BIGINT::VARCHAR, '%Y%m%d')` },
  { from: 1900e10, to: 2101e10, sql: (digits) => `strptime(${digits}::BIGINT::VARCHAR, '%Y%m%d%H%M%S')` },
  ...[1, 1e3, 1e6, 1e9].map((perSecond) => ({
    from: 1e8 * perSecond,
    to: 1e10 * perSecond,
    sql: (ticks: string) => `make_timestamp((${ticks} * ${1e6 / perSecond})::BIGINT)`,
  })),
];

/** A DOUBLE as a TIMESTAMP, if the sample lies in a range that times use. */
export function numberedTimeSql(value: string, sample: number[]): string | null {
  const range = NUMBERED_TIMES.find(({ from, to }) => sample.every((number) => number >= from && number <= to));
  if (!range) return null;
  return `CASE WHEN ${value} BETWEEN ${range.from} AND ${range.to} THEN TRY(${range.sql(value)}) END`;
}
