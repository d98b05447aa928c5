import type { ReactNode } from "react";
import { Badge } from "@/components/ui/Badge";
import { ModelLink } from "@/components/ui/links";
import { Sentence } from "@/components/ui/Sentence";
import { type Column, Table } from "@/components/ui/Table";
import { Time } from "@/components/ui/Time";
import type { Incident } from "@/lib/features/incidents/queries";
import { Resolve } from "./Resolve";

const COLUMNS: Column<Incident>[] = [
  {
    heading: "What happened",
    kind: "prose",
    cell: ({ description, kind, source, occurrences, last_seen_at }) => (
      <>
        <Sentence>{description}</Sentence>
        <p className="hint">
          {source} · {kind}
          {occurrences > 1 && (
            <>
              {` · seen ${occurrences} times, last `}
              <Time at={last_seen_at} />
            </>
          )}
        </p>
      </>
    ),
  },
  {
    heading: "Model",
    cell: ({ model_name }) => (model_name ? <ModelLink name={model_name} /> : <span className="muted">Any</span>),
  },
  {
    heading: "State",
    cell: ({ resolved_at, severity }) =>
      resolved_at ? (
        <Badge>Resolved</Badge>
      ) : (
        <Badge tone={severity === "high" ? "bad" : "warn"}>Open, {severity}</Badge>
      ),
  },
  { heading: "Began", cell: ({ created_at }) => <Time at={created_at} /> },
];

const ACTION: Column<Incident> = { heading: "", cell: ({ id, resolved_at }) => !resolved_at && <Resolve id={id} /> };

export function IncidentTable({ incidents, mayResolve }: { incidents: Incident[]; mayResolve: boolean }): ReactNode {
  return (
    <Table
      label="Incidents"
      columns={mayResolve ? [...COLUMNS, ACTION] : COLUMNS}
      rows={incidents}
      rowKey={({ id }) => id}
    />
  );
}
