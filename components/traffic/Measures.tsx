import type { ReactNode } from "react";
import { LevelTrend } from "@/components/charts/SegmentTrend";
import { Badge, type Tone } from "@/components/ui/Badge";
import { formatCount, NO_VALUE } from "@/components/ui/format";
import { Panel } from "@/components/ui/Panel";
import { type Column, Table } from "@/components/ui/Table";
import {
  describeFindings,
  formatMeasure,
  headlineOf,
  MEASURES,
  type Measure,
  type TrafficReport,
} from "@/lib/core/traffic/report";
import { percent } from "@/lib/core/words";

const STATES: Record<Measure["state"], [label: string, tone: Tone]> = {
  worse: ["Worse", "bad"],
  doubtful: ["Unproven", "warn"],
  same: ["Holds", "good"],
  unjudged: ["Not judged", "neutral"],
};

const COLUMNS: Column<Measure>[] = [
  { heading: "Measure", cell: ({ name }) => MEASURES[name] },
  {
    heading: "State",
    cell({ name, state }) {
      const [label, tone] = STATES[state];
      return <Badge tone={tone}>{name === "answers" && state === "worse" ? "Changed" : label}</Badge>;
    },
  },
  ...(["baseline", "current"] as const).map((side) => ({
    heading: side === "baseline" ? "Reference" : "Now",
    kind: "number" as const,
    cell: ({ name, values }: Measure) => (values ? formatMeasure(name, values[side]) : NO_VALUE),
  })),
  { heading: "Calls", kind: "number", cell: ({ calls }) => formatCount(calls) },
];

function trendOver(reports: TrafficReport[]): Column<Measure> {
  return {
    heading: "Trend",
    cell({ name, state, values }) {
      const history = reports.flatMap(({ measures }) => {
        const then = measures.find((measure) => measure.name === name);
        return then?.values && then.interval ? { value: then.values.current, ...then.interval } : [];
      });
      if (history.length < 2 || history.every(({ value }) => value === 0)) return null;
      const label = `${MEASURES[name]}, oldest first: ${history.map(({ value }) => formatMeasure(name, value)).join(", ")}`;
      const expected = values && { value: values.baseline };
      return <LevelTrend history={history} expected={expected} isHarmed={state === "worse"} label={label} />;
    },
  };
}

interface Props {
  report: TrafficReport;
  /** The reports up to it, oldest first. */
  history?: TrafficReport[];
  actions?: ReactNode;
}

/** Who changed, and every measure that says so. It shows none of the users' words. */
export function Measures({ report, history = [], actions }: Props): ReactNode {
  if (report.is_reference) {
    return <Panel title={headlineOf(report)}>Later calls are compared with them, once there are 50 or more.</Panel>;
  }
  const alike = `${percent(report.alike_share)} of the calls have a prompt like one in the reference.`;
  return (
    <Panel title={headlineOf(report)} description={[...describeFindings(report), alike].join(" ")} actions={actions}>
      <Table
        label="Measures"
        columns={history.length > 1 ? [...COLUMNS, trendOver(history)] : COLUMNS}
        rows={report.measures}
        rowKey={({ name }) => name}
      />
    </Panel>
  );
}
