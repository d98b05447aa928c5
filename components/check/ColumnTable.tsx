import type { ReactNode } from "react";
import { formatNumber, formatPValue, formatStatistic } from "@/components/ui/format";
import { StatusBadge } from "@/components/ui/StatusBadge";
import { type Column, Table } from "@/components/ui/Table";
import type { ColumnReport } from "@/lib/core/checks/report";
import { formatNullRates } from "./ColumnCard";

const STATISTICS = [
  ["PSI", "psi", formatStatistic],
  ["JS", "jensen_shannon", formatStatistic],
  ["KS", "ks", formatStatistic],
  ["Wasserstein", "wasserstein", formatNumber],
  ["Chi-square", "chi_square", formatNumber],
  ["p-value", "p_value", formatPValue],
] as const;

export function ColumnTable({ columns, broken }: { columns: ColumnReport[]; broken: Set<string | null> }): ReactNode {
  const cells: Column<ColumnReport>[] = [
    {
      heading: "Column",
      kind: "prose",
      cell: ({ name, type, reason, bins }) => (
        <>
          {name} <span className="hint">{type}</span>
          {reason && bins.length === 0 && <p className="hint">{reason}</p>}
        </>
      ),
    },
    { heading: "Status", cell: ({ name, status }) => <StatusBadge status={broken.has(name) ? "broken" : status} /> },
    ...STATISTICS.map(
      ([heading, key, format]): Column<ColumnReport> => ({
        heading,
        kind: "number",
        cell: (row) => (
          <>
            {format(row[key])}
            {row.bounds?.[key] && <p className="hint">{row.bounds[key].map((end) => format(end)).join(" to ")}</p>}
          </>
        ),
      }),
    ),
    { heading: "Missing", kind: "number", cell: formatNullRates },
  ];
  return <Table label="Statistics by column" columns={cells} rows={columns} rowKey={({ name }) => name} scrolls />;
}
