import type { Column } from "@/lib/core/frame";
import type { ValueCell } from "@/lib/core/statistics/ranks";
import { commonValues } from "@/lib/core/statistics/sorted";
import type { Content } from "./content-sample";
import type { ColumnType } from "./report";

// The seam between reading and judging. Whatever can fill in these profiles gets its verdict from `judgeProfiles`.

export interface Numbers {
  /** How many values are finite. */
  count: number;
  non_finite: number;
  min: number;
  max: number;
  /** Ascending: every finite value, or a fair sample or evenly ranked sketch of them. Findings read only this. */
  sorted: Float64Array;
  /** Every value, in any order, where `sorted` is a sample and the statistics can still be exact. */
  all: Float64Array | null;
  /** What a database counted over every value, where only a sample of them came back. */
  cells?: ValueCell[];
}

/** Cells that should be numbers and are not. */
export interface Unread {
  count: number;
  example: string;
  /** "line 12", or "row 11". */
  place: string;
}

export interface ColumnProfile {
  name: string;
  type: ColumnType;
  rows: number;
  missing: number;
  /** Of a numeric column, of the lengths of free text, or of the norms of an embedding. */
  numbers: Numbers | null;
  /** Of a categorical column that is not free text. */
  counts: Map<string, number> | null;
  /** The longest stretch of rows with one value. Null where rows have no order. */
  run: { length: number; value: number | string } | null;
  unread: Unread | null;
  /** The same few thousand rows in each of a table's columns. */
  sample: Column | null;
  content?: Content;
}

/** What is watched in a column: its numbers, its categories, its text's length, its vectors, or only whether it is filled. */
export type Measure = "numbers" | "categories" | "lengths" | "vectors" | "presence";

export interface ColumnHeading {
  name: string;
  type: ColumnType;
  measure: Measure;
}

/** A column's cells as its heading's measure needs them: categories for "categories", and otherwise numbers. */
export interface Cells {
  column: Column;
  unread?: Unread | null;
  /** Of a text or an embedding, whose `column` holds only each cell's size. */
  content?: Content;
  hashes?: Column;
}

export interface TableProfile {
  rows: number;
  headings: ColumnHeading[];
  /**
   * Asked once for each column, so that a table larger than memory can be read a column at a time. Its
   * `numbers.all` is good until the next column is asked for.
   */
  column(name: string): ColumnProfile;
  /** Of a table that is still being read: each step makes the next of these columns ready to be asked for. */
  readInTurn?(names: string[]): AsyncIterator<void>;
  /**
   * The share of rows that repeat an earlier one: in the whole table, then within its worse half, its worst quarter and
   * so on, as far as is known. Asked after the columns.
   */
  repeatedShares(): number[];
}

export function tableOfProfiles(rows: number, columns: ColumnProfile[], repeatedShares: number[]): TableProfile {
  const byName = new Map(columns.map((column) => [column.name, column]));
  return {
    rows,
    headings: columns.map((column) => ({ name: column.name, type: column.type, measure: measureOf(column) })),
    column: (name) => byName.get(name) as ColumnProfile,
    repeatedShares: () => repeatedShares,
  };
}

function measureOf({ type, numbers, counts }: ColumnProfile): Measure {
  if (type === "embedding") return "vectors";
  if (numbers) return type === "numeric" ? "numbers" : "lengths";
  return counts ? "categories" : "presence";
}

/** How many values the statistics stand on. */
export function usableCount({ numbers, rows, missing }: ColumnProfile): number {
  return numbers ? numbers.count : rows - missing;
}

/** The value that fills half of a column or more, as 0 does in snowfall. */
export function restingValue(profile: ColumnProfile): number | string | undefined {
  if (profile.numbers) return commonValues(profile.numbers.sorted, 0.5)[0];
  return [...(profile.counts ?? [])].find(([, count]) => count >= usableCount(profile) / 2)?.[0];
}

export function isConstant({ numbers, counts }: ColumnProfile): boolean {
  return numbers ? numbers.min === numbers.max : counts?.size === 1;
}
