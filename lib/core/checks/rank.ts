import type { CheckReport, ColumnReport } from "./report";

const STATUS_ORDER: ColumnReport["status"][] = ["drifted", "stable", "insufficient_data", "skipped"];

/** The broken columns first, then by status, then those that moved most. */
export function rankColumns({ columns, findings }: CheckReport): {
  ranked: ColumnReport[];
  broken: Set<string | null>;
} {
  const broken = new Set(findings.filter(({ severity }) => severity === "broken").map(({ column }) => column));
  const rank = ({ name, status }: ColumnReport): number => (broken.has(name) ? -1 : STATUS_ORDER.indexOf(status));
  return { broken, ranked: columns.toSorted((a, b) => rank(a) - rank(b) || (b.psi ?? 0) - (a.psi ?? 0)) };
}
