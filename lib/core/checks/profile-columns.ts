import { type CategoricalColumn, cellsOf, takeColumn, takeValues } from "@/lib/core/frame";
import { spreadSample } from "@/lib/core/random";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { Cells, ColumnHeading, ColumnProfile, RawColumn, TableProfile } from "./profile";
import { RowHashes } from "./row-hashes";

const SAMPLE_ROWS = 2000;
/** A column with more rows than this is sampled for its findings, and never sorted whole. */
const MOST_SORTED = 10_000;

/** Profiles each column when it is asked for, and keeps none. */
export function profileColumns(rows: number, headings: ColumnHeading[], take: (index: number) => Cells): TableProfile {
  const [sampleRows, sortedRows] = [spreadSample(rows, SAMPLE_ROWS), spreadSample(rows, MOST_SORTED)];
  const hashes = new RowHashes(rows);
  const indexOf = new Map(headings.map(({ name }, index) => [name, index]));
  const raw = (name: string): RawColumn => {
    const index = indexOf.get(name) as number;
    const cells = take(index);
    hashes.mix(cells.column);
    return { ...cells, heading: headings[index], sampleRows, sortedRows };
  };
  return {
    rows,
    headings,
    raw,
    column: (name) => profileColumn(raw(name)),
    repeatedShare: () => hashes.repeatedShare(),
  };
}

export function profileColumn({ heading, column, unread = null, sampleRows, sortedRows }: RawColumn): ColumnProfile {
  const { name, type, measure } = heading;
  const facts = column.kind === "numeric" ? numberFacts(column.values, sortedRows) : categoryFacts(column);
  const [rows, missing] = [cellsOf(column).length, facts.missing - (unread?.count ?? 0)];
  const profile = { ...facts, name, type, rows, missing, unread, sample: takeColumn(column, sampleRows) };
  return measure === "presence" ? { ...profile, numbers: null, counts: null, run: null, sample: null } : profile;
}

type Facts = Pick<ColumnProfile, "missing" | "numbers" | "counts" | "run">;

function numberFacts(values: Float64Array, sortedRows: Int32Array): Facts {
  const { min, max, missing, infinite, longest, longestValue } = scanNumbers(values);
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

interface Scan {
  min: number;
  max: number;
  missing: number;
  infinite: number;
  longest: number;
  longestValue: number;
}

function scanNumbers(values: Float64Array): Scan {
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
  return { min, max, missing, infinite, longest, longestValue };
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
