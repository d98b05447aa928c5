import type { Bin } from "@/lib/core/statistics/bins";
import { boundedBins, boundsOfBinned } from "@/lib/core/statistics/bounded-bins";
import { ksPValue } from "@/lib/core/statistics/ks-p-value";
import { boundedDistances, type Ranks, ranksOfCells, ranksOfValues, type ValueCell } from "@/lib/core/statistics/ranks";
import { sortedFinite } from "@/lib/core/statistics/sort";
import type { ColumnHeading, ColumnProfile, Numbers, TableProfile, Unread } from "./profile";
import type { ColumnReport } from "./report";

export interface ColumnSummary extends ColumnHeading {
  missing: number;
  non_finite: number;
  unread: Unread | null;
  cells: ValueCell[] | null;
  counts: [level: string, count: number][] | null;
}

/** What a database counted over every row of a table, of which only a sample came back. */
export interface TableSummary {
  rows: number;
  repeated_share: number;
  /** Whether the sample is in the order of time. */
  is_ordered: boolean;
  columns: ColumnSummary[];
}

const LEAST_SAMPLED_VALUES = 20;

/** The whole table's profile. The sample is left with what needs single values: findings, and the joint test. */
export function withSummary(sample: TableProfile, summary?: TableSummary | null): TableProfile {
  if (!summary) return sample;
  const counted = new Map(summary.columns.map((column) => [column.name, column]));
  // An embedding is judged on the sample, and so is a column whose type was changed since it was counted.
  const summaryOf = (name: string): ColumnSummary | undefined => {
    const [own, heading] = [counted.get(name), sample.headings.find((other) => other.name === name)];
    if (own?.measure === "vectors") return undefined;
    return own?.measure === "presence" || own?.measure === heading?.measure ? own : undefined;
  };
  return {
    ...sample,
    rows: summary.rows,
    headings: sample.headings.map((heading) => {
      const { name, type, measure } = summaryOf(heading.name) ?? heading;
      return { name, type, measure };
    }),
    repeatedShares: () => [summary.repeated_share],
    column(name) {
      const [profile, own] = [sample.column(name), summaryOf(name)];
      return own ? overlaid(profile, own, summary) : profile;
    },
  };
}

function overlaid(sample: ColumnProfile, own: ColumnSummary, { rows, is_ordered }: TableSummary): ColumnProfile {
  const { name, type, missing, unread, cells, counts } = own;
  const known = { name, type, rows, missing, unread, numbers: null, counts: counts && new Map(counts) };
  if (own.measure === "presence") return { ...known, run: null, sample: null };
  const run =
    is_ordered && sample.run ? { ...sample.run, length: Math.round((sample.run.length * rows) / sample.rows) } : null;
  if (!cells || !sample.numbers) return { ...known, run, sample: sample.sample };

  const { count, lows, means, highs } = ranksOfCells(cells);
  const sorted = sample.numbers.sorted.length >= LEAST_SAMPLED_VALUES ? sample.numbers.sorted : means;
  const extent = { min: lows[0] ?? sample.numbers.min, max: highs.at(-1) ?? sample.numbers.max };
  const numbers = { count, ...extent, non_finite: own.non_finite, sorted, all: null, cells };
  return { ...known, run, sample: sample.sample, content: sample.content, numbers };
}

export function ranksOf({ cells, all, sorted }: Numbers): Ranks {
  return cells ? ranksOfCells(cells) : ranksOfValues(all ? sortedFinite(all) : sorted);
}

export interface Distances extends Pick<ColumnReport, "bounds"> {
  ks: number;
  wasserstein: number;
  bins: Bin[];
}

/** For two columns of which at least one was summarised. Only the figures that are not exact get bounds. */
export function measureSummaries(reference: Numbers, current: Numbers): Distances {
  const [a, b] = [ranksOf(reference), ranksOf(current)];
  const { ks, wasserstein, likely_area } = boundedDistances(a, b);
  const bins = boundedBins(a, b);
  const p_value = ks.toReversed().map((gap) => ksPValue(gap, a.count, b.count));
  const inexact = Object.entries({ ...boundsOfBinned(bins, a.count, b.count), ks, wasserstein, p_value }).filter(
    ([, [least, most]]) => least < most,
  );
  return {
    ks: ks[0],
    wasserstein: likely_area,
    bins: bins.map(({ label, reference, current }) => ({ label, reference, current })),
    bounds: inexact.length > 0 ? Object.fromEntries(inexact) : undefined,
  };
}
