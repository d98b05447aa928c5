import type { DuckDBConnection } from "@duckdb/node-api";
import { nameKey } from "@/lib/core/checks/column-kinds";
import type { ColumnType } from "@/lib/core/checks/report";
import { DriftpenError } from "@/lib/core/errors";
import { inferType } from "./cells/infer";
import { isMissingNumber } from "./cells/missing";
import { assumedMark, type DecimalMark, isNumber, isPlainNumber, shownMark } from "./cells/numbers";
import { type TextRules, trimmed } from "./cells/text";
import { queryRows } from "./duckdb";
import type { Source, SourceColumn } from "./formats/source";
import { checkLimit } from "./limits";
import type { ReadOptions } from "./options";

/** A stored column's cells that were no number or time are kept, as text, in a column named with this prefix. */
export const UNREAD_PREFIX = "driftpen_unread:";

export interface PlannedColumn {
  name: string;
  type: ColumnType;
  /** Its place in the source, whose scan calls it c0, c1 and so on. */
  index: number;
  holds: SourceColumn["holds"];
  /** The first values that are not missing. */
  values: string[];
  /** Every cell of the sample is blank or a number as programs write them. */
  plain: boolean;
  mark: DecimalMark;
  text: TextRules;
  /** The place of the column that holds its unread cells, in a stored table. */
  unreadIndex: number | null;
}

/** Names and types the columns that are to be read. */
export async function planColumns(
  connection: DuckDBConnection,
  source: Source,
  options: ReadOptions,
): Promise<PlannedColumn[]> {
  const missing = (options.missing ?? []).map(trimmed);
  const samples = await filledSamples(connection, source);
  const names = nameColumns(source, options);
  const among = (list: string[] | undefined, name: string): boolean => list?.some(isSameName(name)) ?? false;
  const kept = [...names.keys()].filter((index) => {
    const unused = source.columns[index].header.trim() === "" && samples[index].length === 0;
    return !unused && !among(options.ignore, names[index]) && !names[index].startsWith(UNREAD_PREFIX);
  });

  const columns = kept.map((index) => {
    const [name, { holds }] = [names[index], source.columns[index]];
    const values = samples[index].filter((text) => !isMissingNumber(text, missing));
    const isText = among(options.text, name);
    let type = givenType(name, options) ?? (holds === "time" ? "time" : inferType(name, values));
    if (isText && type !== "identifier") type = "categorical";
    const coded =
      values.every((text) => /^(true|false)$/i.test(text) || isNumber(text)) && (isText || values.length > 0);
    const unreadIndex = names.indexOf(UNREAD_PREFIX + name);
    return {
      name,
      type,
      index,
      holds,
      values,
      plain: values.length === samples[index].length && (holds === "number" || values.every(isPlainNumber)),
      text: { missing, coded, exact: type === "identifier" && holds !== "number" },
      unreadIndex: unreadIndex < 0 ? null : unreadIndex,
    };
  });

  const shown = columns.map(({ type, holds, values }) =>
    type === "numeric" && holds === "text" ? shownMark(values) : null,
  );
  const marks = new Set(shown.filter((mark) => mark !== null));
  return columns.map((column, i) => {
    const { name, type, values } = column;
    return {
      ...column,
      mark: shown[i] ?? (type === "numeric" ? assumedMark(name, values, marks, source.delimiter) : "."),
    };
  });
}

function isSameName(name: string): (other: string) => boolean {
  const key = nameKey(name);
  return (other) => other === name || nameKey(other) === key;
}

function givenType(name: string, { time, types = {}, categorical, schema }: ReadOptions): ColumnType | undefined {
  const same = isSameName(name);
  if (time !== undefined && same(time)) return "time";
  const stated = Object.entries(types).find(([other]) => same(other))?.[1];
  if (stated) return stated;
  return categorical?.some(same) ? "categorical" : schema?.find((column) => column.name === name)?.type;
}

function nameColumns(source: Source, { schema = [], text = [], time }: ReadOptions): string[] {
  const known = [...text, ...(time === undefined ? [] : [time]), ...schema.map(({ name }) => name)];
  const spellings = new Map(known.map((name) => [nameKey(name), name]));
  const seen = new Set<string>();
  return source.columns.map(({ header }, index) => {
    checkLimit("nameLength", header.length, `column ${index + 1}`);
    const name = header.replaceAll("\0", "").trim().normalize() || `column_${index + 1}`;
    const key = nameKey(name);
    if (seen.has(key)) throw new DriftpenError("invalid_input", `Two columns are named \`${name}\`. Rename one.`);
    seen.add(key);
    return spellings.get(key) ?? name;
  });
}

/** Each column's sample without its blanks. A column that starts with nothing is sampled from the whole file. */
async function filledSamples(connection: DuckDBConnection, source: Source): Promise<string[][]> {
  const tidy = (sample: string[]): string[] => sample.map(trimmed).filter((text) => text !== "");
  const samples = source.columns.map(({ sample }) => tidy(sample));
  const empty = [...samples.keys()].filter((i) => samples[i].every((text) => isMissingNumber(text, [])));
  if (source.sampledWhole || empty.length === 0) return samples;
  const picks = empty.map(
    (i) => `coalesce(arg_min(c${i}::VARCHAR, hash(position), 200) FILTER (c${i} IS NOT NULL), [])`,
  );
  const [found] = await queryRows<string[][]>(
    connection,
    `SELECT ${picks} FROM (SELECT *, row_number() OVER () AS position FROM ${source.scan([])})`,
  );
  for (const [k, i] of empty.entries()) samples[i] = tidy(found[k]);
  return samples;
}
