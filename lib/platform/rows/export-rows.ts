import type { Stretch } from "@/lib/core/triage/history";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { withConnection } from "@/lib/platform/tables/duckdb";
import type { RowsPlan } from "./plan";
import { LABEL, selectRows } from "./select";

interface Export {
  plan: RowsPlan;
  stretch: Stretch;
  withLabel: boolean;
  format: "csv" | "parquet";
  destination: string;
}

/** Writes the features of a stretch's labelled rows, in the history's order, and gives how many there were. */
export function exportRows({ plan, stretch, withLabel, format, destination }: Export): Promise<number> {
  const features = plan.features.map(({ name }) => quoteName(name));
  const label = withLabel && plan.roles.label ? [`${LABEL} AS ${quoteName(plan.roles.label)}`] : [];
  const rows = `${selectRows(plan, [...features, LABEL])} LIMIT ${stretch.end - stretch.start} OFFSET ${stretch.start}`;
  const copy = `COPY (SELECT ${[...features, ...label]} FROM (${rows}) WHERE ${LABEL} IS NOT NULL)
                TO ${quoteText(destination)} (FORMAT ${format})`;
  return withConnection(async (connection) => (await connection.run(copy)).rowsChanged);
}
