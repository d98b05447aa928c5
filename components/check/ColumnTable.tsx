import type { ReactNode } from "react";
import { formatNumber } from "@/components/ui/format";
import { StatusBadge } from "@/components/ui/StatusBadge";
import { type Column, Table } from "@/components/ui/Table";
import type { ColumnReport } from "@/lib/core/checks/report";
import { formatNullRates } from "./ColumnCard";

const STATISTICS = [
  ["PSI", "psi"],
  ["JS", "jensen_shannon"],
  ["KS", "ks"],
  ["Wasserstein", "wasserstein"],
  ["Chi-square", "chi_square"],
  ["p-value", "p_value"],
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
      ([heading, key]): Column<ColumnReport> => ({ heading, kind: "number", cell: (row) => formatNumber(row[key]) }),
    ),
    { heading: "Missing", kind: "number", cell: formatNullRates },
  ];
  return <Table label="Statistics by column" columns={cells} rows={columns} rowKey={({ name }) => name} scrolls />;
}
