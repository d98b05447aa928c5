import { type CategoricalColumn, type Column, takeColumn, takeValues } from "@/lib/core/frame";
import { spreadSample } from "@/lib/core/random";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { ColumnHeading, ColumnProfile, TableProfile, Unread } from "./profile";
import { RowHashes } from "./row-hashes";

const SAMPLE_ROWS = 2000;
/** A column with more rows than this is sampled for its findings, and never sorted whole. */
const MOST_SORTED = 10_000;

/** A column's cells as its heading's measure needs them: categories for "categories", and otherwise numbers. */
export interface Cells {
  column: Column;
  unread?: Unread | null;
}

/** Profiles each column when it is asked for, and keeps none. */
export function profileColumns(rows: number, headings: ColumnHeading[], take: (index: number) => Cells): TableProfile {
  const [sampleRows, sortedRows] = [spreadSample(rows, SAMPLE_ROWS), spreadSample(rows, MOST_SORTED)];
  const hashes = new RowHashes(rows);
  const indexOf = new Map(headings.map(({ name }, index) => [name, index]));
  return {
    rows,
    headings,
    repeatedShare: () => hashes.repeatedShare(),
    column(name) {
      const index = indexOf.get(name) as number;
      const { type, measure } = headings[index];
      const { column, unread = null } = take(index);
      hashes.mix(column);
      const facts = column.kind === "numeric" ? numberFacts(column.values, sortedRows) : categoryFacts(column);
      const missing = facts.missing - (unread?.count ?? 0);
      const profile = { ...facts, name, type, rows, missing, unread, sample: takeColumn(column, sampleRows) };
      return measure === "presence" ? { ...profile, numbers: null, counts: null, run: null, sample: null } : profile;
    },
  };
}

type Facts = Pick<ColumnProfile, "missing" | "numbers" | "counts" | "run">;

function numberFacts(values: Float64Array, sortedRows: Int32Array): Facts {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let missing = 0;
  let infinite = 0;
  let length = 0;
  let longest = 0;
  let longestValue = 0;
  let previous = Number.NaN;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value - value !== 0) {
      if (Number.isNaN(value)) missing++;
      else infinite++;
      continue;
    }
    if (value < min) min = value;
    if (value > max) max = value;
    length = value === previous ? length + 1 : 1;
    previous = value;
    if (length > longest) {
      longest = length;
      longestValue = value;
    }
  }
  const count = values.length - missing - infinite;
  const isSampled = count > MOST_SORTED;
  // A column that is mostly blank would leave too few values in the sampled rows.
  const dense = isSampled && count < values.length / 4 ? values.filter(Number.isFinite) : values;
  const picked = dense === values ? sortedRows : spreadSample(count, MOST_SORTED);
  const sorted = sortedFinite(isSampled ? takeValues(dense, picked) : values);
  return {
    missing,
    numbers: { count, non_finite: infinite, min, max, sorted, all: isSampled ? dense : null },
    counts: null,
    run: { length: longest, value: longestValue },
  };
}

function categoryFacts({ codes, levels }: CategoricalColumn): Facts {
  const tally = new Int32Array(levels.length);
  let missing = 0;
  let length = 0;
  let longest = 0;
  let longestCode = 0;
  let previous = -1;
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (code < 0) {
      missing++;
      continue;
    }
    tally[code]++;
    // Without a branch, since whether a category repeats cannot be predicted.
    length = (length & (((code ^ previous) - 1) >> 31)) + 1;
    previous = code;
    if (length > longest) {
      longest = length;
      longestCode = code;
    }
  }
  const counts = new Map<string, number>();
  for (const [code, level] of levels.entries()) if (tally[code] > 0) counts.set(level, tally[code]);
  return { missing, numbers: null, counts, run: { length: longest, value: levels[longestCode] ?? "" } };
}
