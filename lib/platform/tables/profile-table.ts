import { isFreeText, measureFor } from "@/lib/core/checks/column-kinds";
import type { ColumnHeading, TableProfile } from "@/lib/core/checks/profile";
import { profileColumns } from "@/lib/core/checks/profile-columns";
import type { Column } from "@/lib/core/frame";
import { quoteText } from "@/lib/platform/sql";
import { MISSING_ANYWHERE } from "./cells/missing";
import { trimmedSql } from "./cells/text";
import { type Digested, decode, orNaN, type Wanted } from "./decode";
import { digestOfEmbedding, digestOfText } from "./digests";
import { leaveHalfTheCores } from "./duckdb";
import { wantedText } from "./frames";
import { expectCells } from "./judge-tables";
import { numbersInTurn } from "./number-passes";
import type { PlannedColumn } from "./plan";
import type { Scratch } from "./scratch";
import type { Expression } from "./select";
import type { Table } from "./table";
import { embeddingOrEmptySql, examplesOf, numberValueSql } from "./values";

/** Reading so few takes less time than stopping threads and starting them again. */
const MOST_CELLS_FOR_ALL_CORES = 50_000;
const MOST_CELLS_READ_AT_ONCE = 2_000_000;

/** `like` is the reference's, whose measures the columns keep. */
export function headingsOf({ columns }: Table, like: ColumnHeading[] = []): ColumnHeading[] {
  const known = new Map(like.map((heading) => [heading.name, heading]));
  return columns.map(
    ({ name, type, values }) =>
      known.get(name) ?? { name, type, measure: measureFor(type, type === "categorical" && isFreeText(values)) },
  );
}

interface Profiling {
  /** The table is open for as long as the profile is used, through `readInTurn`. */
  staysOpen?: boolean;
  onRows?: (rows: number) => void;
}

/** Reads the table, or as much of it as cannot wait. The profile needs `scratch` for as long as it is used. */
export async function profileTable(
  table: Table,
  headings: ColumnHeading[],
  scratch: Scratch,
  { staysOpen, onRows }: Profiling = {},
): Promise<TableProfile> {
  const doubtful = table.columns.flatMap((column, index) => {
    const sql = headings[index].measure === "numbers" ? numberValueSql(column).unread : null;
    return sql ? [{ index, sql }] : [];
  });
  const wanted = table.columns.map((column, index) => wantedFor(column, headings[index]));
  const counted = doubtful.map(({ sql }) => sql);
  const [cells, isColumnar] = [table.likelyRows * wanted.length, table.reading.format === "parquet"];
  const mayWait = staysOpen && isColumnar && cells > MOST_CELLS_READ_AT_ONCE;
  // Numbers that are spelled as text may yet surprise the reader, which must then start again.
  const waiting = new Map(
    table.columns.flatMap((column, index) =>
      mayWait && headings[index].measure === "numbers" && column.holds === "number" && !column.plainBut
        ? [[column.name, orNaN(numberValueSql(column).value)]]
        : [],
    ),
  );
  const first = wanted.filter(({ name }) => !waiting.has(name));
  expectCells(cells);
  if (cells > MOST_CELLS_FOR_ALL_CORES) await leaveHalfTheCores(table.connection);
  const { rows, take, takeHashes, found } = await decode(table.connection, table.from, first, scratch, {
    counted,
    onRows,
    likelyRows: table.likelyRows,
    isColumnar,
  });

  const spoilt = doubtful.flatMap(({ index }, i) => (found[i] ? { index, ...found[i] } : []));
  const examples = await examplesOf(table, spoilt);
  const unread = new Map(spoilt.map(({ index, count }, i) => [index, { count, ...examples[i] }]));
  let values: Float64Array;
  const profile = profileColumns(rows, headings, (index) => {
    const [asked, at] = [wanted[index], first.indexOf(wanted[index])];
    const digested = "digest" in asked && { content: asked.digest.finish(), hashes: takeHashes(at) };
    const column: Column = at < 0 ? { kind: "numeric", name: asked.name, values } : take(at);
    return { column, unread: unread.get(index), ...digested };
  });
  async function* readInTurn(names: string[]): AsyncGenerator<void> {
    const numbers = numbersInTurn(
      table,
      names.flatMap((name) => waiting.get(name) ?? []),
      rows,
    );
    for (const name of names) {
      if (waiting.has(name)) values = (await numbers.next()).value;
      yield;
    }
  }
  return waiting.size > 0 ? { ...profile, readInTurn } : profile;
}

function wantedFor(column: PlannedColumn, { name, type, measure }: ColumnHeading): Wanted | Digested {
  if (measure === "numbers") return { name, sql: numberValueSql(column).value };
  if (measure === "categories") return wantedText(column);
  if (measure === "vectors") return { name, digest: digestOfEmbedding(embeddingOrEmptySql(column)) };
  // A skipped column's hash still tells one row from another. A DOUBLE holds 53 bits of it.
  const hashed = (cell: string): string => `(hash(${cell}) >> 11)::DOUBLE`;
  const { index, holds, text } = column;
  if (holds !== "text" && measure === "presence") {
    return { name, sql: `CASE WHEN c${index} IS NOT NULL THEN ${hashed(`c${index}`)} END` };
  }
  const blanks = [...MISSING_ANYWHERE, ...text.missing].map(quoteText);
  const hash: Expression = { index, rule: (cell) => `CASE WHEN ${cell} NOT IN (${blanks}) THEN ${hashed(cell)} END` };
  if (measure === "presence") return { name, sql: hash };
  const length: Expression = {
    index,
    rule: (cell) => `CASE WHEN ${trimmedSql(cell)} NOT IN (${blanks}) THEN length(${trimmedSql(cell)})::DOUBLE END`,
  };
  if (type !== "text") return { name, sql: length };
  return { name, digest: digestOfText({ length: orNaN(length), hash: orNaN(hash), text: `c${index}::VARCHAR` }) };
}
