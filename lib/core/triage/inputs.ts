import { mayBeWords } from "@/lib/core/checks/findings/categories";
import type { CheckReport, CheckStatus, ColumnType } from "@/lib/core/checks/report";
import { type Bin, totals } from "@/lib/core/statistics/bins";
import type { FeatureStats } from "./evidence";
import { LASTING } from "./rules";

const MOST_COLUMNS = 24;
const MOST_WITH_BINS = 4;
const MOST_FINDINGS = 12;

/** A check's report, cut down to what a verdict rests on. `checks` ends with this one, oldest first. */
export function summariseInputs(
  report: CheckReport,
  checks: { id: number; status: CheckStatus }[],
  label?: string,
): FeatureStats {
  const { status, rows, findings, multivariate, columns } = report;
  const drifted = columns.filter((column) => column.status === "drifted").sort((a, b) => (b.psi ?? 0) - (a.psi ?? 0));
  // A window too small to judge shows no recovery.
  const ended = checks.findLastIndex((check) => check.status !== status && check.status !== "insufficient_data");
  const run = checks.slice(ended + 1).filter((check) => check.status === status).length;
  return {
    check_id: checks[checks.length - 1].id,
    since: checks[ended + 1].id,
    lasting: run > LASTING && run * rows.current * LASTING >= rows.reference,
    faults: findings.flatMap(({ severity, kind, column }) => (severity === "broken" ? `${kind}:${column ?? ""}` : [])),
    only_label_moved: drifted.length === 1 && drifted[0].name === label,
    status,
    rows,
    findings: findings.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, MOST_FINDINGS),
    multivariate,
    columns_checked: drifted.length + columns.filter((column) => column.status === "stable").length,
    columns_drifted: drifted.length,
    drifted: drifted.slice(0, MOST_COLUMNS).map(({ name, type, psi, ks, p_value, bins }, rank) => ({
      name,
      type,
      psi,
      ks,
      p_value,
      bins: rank < MOST_WITH_BINS ? withoutWords(type, bins) : [],
    })),
  };
}

/** Evidence reaches the analyst and channels. */
function withoutWords(type: ColumnType, bins: Bin[]): Bin[] {
  const added = bins.filter(({ reference }) => reference === 0);
  if (type !== "categorical" || !mayBeWords(added)) return bins;
  return [...bins.filter(({ reference }) => reference > 0), { label: "new values", ...totals(added) }];
}
