import { type Bin, totals } from "@/lib/core/statistics/bins";
import { shortened } from "@/lib/core/words";
import { type Comparison, compareColumn, NO_STATISTICS } from "./compare";
import { compareContents, withContent } from "./content";
import { type ColumnStatus, judgeDrift, USUAL_SPELL } from "./drift";
import { withRespellingsMerged } from "./findings/categories";
import { findFaults } from "./findings/find";
import { testTogether } from "./multivariate";
import type { ColumnHeading, ColumnProfile, TableProfile } from "./profile";
import type { CheckReport, ColumnReport } from "./report";
import type { CheckSettings } from "./settings";
import { statusOf } from "./status";

const MOST_BINS_DRAWN = 24;
const LONGEST_LABEL = 80;

export function judgeProfiles(reference: TableProfile, current: TableProfile, settings: CheckSettings): CheckReport {
  const compare = (name: string): Comparison => compareColumn(reference.column(name), current.column(name));
  return judgeComparisons(reference, current, sharedColumns(reference, current, settings).map(compare), settings);
}

/** Those to compare, in the reference's order. */
export function sharedColumns(reference: TableProfile, current: TableProfile, settings: CheckSettings): string[] {
  const present = new Set(current.headings.map(({ name }) => name));
  return watched(reference, settings).flatMap(({ name }) => (present.has(name) ? name : []));
}

/** The one place where a verdict is reached, whatever the rows were read from. */
export function judgeComparisons(
  reference: TableProfile,
  current: TableProfile,
  asSpelled: Comparison[],
  settings: CheckSettings,
): CheckReport {
  const expected = watched(reference, settings);
  const present = new Set(watched(current, settings).map(({ name }) => name));
  const absent = expected.filter(({ name }) => !present.has(name));
  const added = [...present].filter((name) => !expected.some((heading) => heading.name === name));
  const { findings, suspicions, usual } = findFaults(
    { reference, current, comparisons: asSpelled, absent, added },
    settings,
  );
  const renamed = new Set(findings.filter(({ kind }) => kind === "renamed_category").map(({ column }) => column));
  const comparisons = asSpelled.map((each) => (renamed.has(each.name) ? each : withRespellingsMerged(each)));

  const verdicts = judgeDrift(comparisons, suspicions, settings);
  const contents = compareContents(comparisons);
  const compared = new Map(
    comparisons.map((comparison, i) => [
      comparison.name,
      withContent(reportOn(comparison, verdicts[i]), contents.get(comparison.name)),
    ]),
  );
  const columns = expected.map((heading) => compared.get(heading.name) ?? reportOnAbsent(heading));
  const status = statusOf({ columns, findings, multivariate: null });

  // A column that may be blank, or whose change was judged too small to matter, must not give the sides away.
  const quiet = comparisons.filter(({ name }, i) => {
    const isLenient = settings.optional?.includes(name) || settings.column_thresholds?.[name] || settings.thresholds;
    const { status, reason } = verdicts[i];
    return status === "stable" && reason !== USUAL_SPELL && !(isLenient && hasMoved(comparisons[i]));
  });
  const multivariate = status === "stable" ? testTogether(quiet) : null;
  const rows = { reference: reference.rows, current: current.rows };
  return { status: multivariate?.drifted ? "drifted" : status, rows, columns, findings, multivariate, usual };
}

function watched({ headings }: TableProfile, { ignore }: CheckSettings): ColumnHeading[] {
  return headings.filter(({ name }) => !ignore?.includes(name));
}

function hasMoved({ reference, current, p }: Comparison): boolean {
  return p < 0.01 || Math.abs((nullRate(reference) ?? 0) - (nullRate(current) ?? 0)) > 0.01;
}

function reportOn({ name, reference, current, statistics, bins }: Comparison, verdict: ColumnStatus): ColumnReport {
  const null_rate = { reference: nullRate(reference), current: nullRate(current) };
  return { name, type: reference.type, ...verdict, ...statistics, null_rate, bins: binsToDraw(bins) };
}

function reportOnAbsent({ name, type }: ColumnHeading): ColumnReport {
  const [reason, null_rate] = ["not in the current rows", { reference: null, current: null }];
  return { name, type, status: "insufficient_data", reason, ...NO_STATISTICS, null_rate, bins: [] };
}

function nullRate({ rows, missing }: ColumnProfile): number | null {
  return rows === 0 ? null : missing / rows;
}

function binsToDraw(bins: Bin[]): Bin[] {
  const filled = bins.filter(({ reference, current }) => reference + current > 0);
  const drawn = filled.slice(0, MOST_BINS_DRAWN).map((bin) => ({ ...bin, label: shortened(bin.label, LONGEST_LABEL) }));
  const rest = filled.slice(MOST_BINS_DRAWN);
  return rest.length === 0 ? drawn : [...drawn, { label: `${rest.length} more`, ...totals(rest) }];
}
