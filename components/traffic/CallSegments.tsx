import type { ReactNode } from "react";
import { Badge } from "@/components/ui/Badge";
import { formatCount, NO_VALUE } from "@/components/ui/format";
import { Panel } from "@/components/ui/Panel";
import { Table } from "@/components/ui/Table";
import { describeSegment, formatMeasure, MEASURES, type Measure, type TrafficSegment } from "@/lib/core/traffic/report";

type Row = TrafficSegment & { is_harmed?: boolean };

const SHOWN = ["refusals", "errors", "feedback", "slow_tail"] as const;

/** Each segment's calls in one window. Those with a measure that is worse come first. */
export function CallSegments({ segments = [], most = Infinity }: { segments?: Row[]; most?: number }): ReactNode {
  if (segments.length === 0) return null;
  const worseIn = ({ measures }: Row): Measure[] => measures.filter(({ state }) => state === "worse");
  const rows = segments.toSorted((a, b) => worseIn(b).length - worseIn(a).length).slice(0, most);
  const others = rows.length < segments.length ? ` The Segments tab has all ${segments.length}.` : "";
  return (
    <Panel
      title="Segments"
      description={`Each against its own calls in the reference, if both have 20 or more.${others}`}
    >
      <Table
        label="Segments"
        rows={rows}
        rowKey={({ column, value }) => `${column}=${value}`}
        columns={[
          { heading: "Segment", kind: "prose", cell: (row) => describeSegment(row) },
          {
            heading: "State",
            kind: "prose",
            cell(row) {
              const worse = worseIn(row).map(changeOf);
              if (worse.length === 0 && !row.is_harmed) {
                if (row.measures.some(({ state }) => state === "doubtful")) return <Badge tone="warn">Unproven</Badge>;
                return row.measures.length > 0 ? <Badge tone="good">Holds</Badge> : <Badge>Not judged</Badge>;
              }
              const isHarm = worseIn(row).some(({ values }) => values);
              return (
                <>
                  <Badge tone="bad">{isHarm ? "Worse" : worse.length > 0 ? "Changed" : "Not yet recovered"}</Badge>{" "}
                  {worse.join(". ")}
                </>
              );
            },
          },
          ...SHOWN.map((name) => ({
            heading: MEASURES[name],
            kind: "number" as const,
            cell({ measures }: Row) {
              const values = measures.find((measure) => measure.name === name)?.values;
              return values ? formatMeasure(name, values.current) : NO_VALUE;
            },
          })),
          { heading: "Calls", kind: "number", cell: ({ calls }) => formatCount(calls) },
        ]}
      />
    </Panel>
  );
}

function changeOf({ name, values }: Measure): string {
  if (!values) return "Its answers differ";
  return `${MEASURES[name]}: ${formatMeasure(name, values.baseline)} → ${formatMeasure(name, values.current)}`;
}
