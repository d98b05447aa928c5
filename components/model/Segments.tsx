import Link from "next/link";
import type { ReactNode } from "react";
import { SegmentTrend } from "@/components/charts/SegmentTrend";
import { Badge } from "@/components/ui/Badge";
import { formatCount } from "@/components/ui/format";
import { Panel } from "@/components/ui/Panel";
import { Table } from "@/components/ui/Table";
import { modelPath } from "@/lib/core/links";
import { formatMetric, METRIC_LABELS } from "@/lib/core/metrics/catalogue";
import { formatPart, isOfCalls, labelOf, RULE_METRICS, segmentsOf, taskOfRule } from "@/lib/core/models/user-rules";
import { withInterval } from "@/lib/core/triage/sentences";
import type { RuleReport, SegmentReport } from "@/lib/features/deciding/queries/parts";
import type { Model } from "@/lib/features/models/queries/models";
import { AddRule, RemoveRule } from "./EditRules";

const CHANGE = new Intl.NumberFormat("en-US", { style: "percent", signDisplay: "exceptZero" });

interface Props {
  name: string;
  segments: SegmentReport[];
  /** Left out, all are shown. */
  most?: number;
}

export function SegmentTable({ name, segments, most = Infinity }: Props): ReactNode {
  if (segments.length === 0) return null;
  const [{ metric }] = segments;
  const page = modelPath(name, "segments");
  return (
    <Panel
      title="Segments"
      description="Each against its own expected level, worst first."
      actions={segments.length > most && <Link href={page}>All {formatCount(segments.length)}</Link>}
    >
      <Table
        label="Segments"
        rows={segments.slice(0, most)}
        rowKey={({ column, value }) => `${column}=${value}`}
        columns={[
          {
            heading: "Segment",
            kind: "prose",
            cell: ({ column, value, is_harmed }) => (
              <>
                <Link href={`${page}?${new URLSearchParams({ column, value })}`} prefetch={false}>
                  {column} = {value}
                </Link>{" "}
                {is_harmed && <Badge tone="bad">Harmed</Badge>}
              </>
            ),
          },
          { heading: "Trend", cell: (segment) => <SegmentTrend segment={segment} /> },
          { heading: METRIC_LABELS[metric], kind: "number", cell: ({ now }) => formatMetric(metric, now.value) },
          {
            heading: "Expected",
            kind: "number",
            cell: ({ expected }) => formatMetric(metric, expected?.value ?? null),
          },
          { heading: "Loss", kind: "number", cell: ({ change }) => (change === null ? "n/a" : CHANGE.format(change)) },
          { heading: "Rows", kind: "number", cell: ({ now }) => formatCount(now.rows) },
        ]}
      />
    </Panel>
  );
}

export function SegmentHistory({ name, segment }: { name: string; segment: SegmentReport }): ReactNode {
  const { column, value, metric, history, expected, is_harmed, is_declared } = segment;
  const level = expected ? `Expected: ${withInterval(metric, expected)}.` : "It has no expected level yet.";
  return (
    <Panel
      title={`${column} = ${value}`}
      description={`${level}${is_declared ? "" : " Its column is not one of the model's segments, so only a severe fall pages."}`}
      actions={
        <>
          {is_harmed && <Badge tone="bad">Harmed</Badge>}
          <Link href={modelPath(name, "segments")}>All segments</Link>
        </>
      }
    >
      <SegmentTrend segment={segment} width={280} />
      <Table
        label="The segment by check"
        scrolls
        rows={history.toReversed()}
        rowKey={({ check_id }) => check_id}
        columns={[
          {
            heading: "Check",
            cell: ({ check_id }) => (
              <Link href={`${modelPath(name, "checks")}/${check_id}`} prefetch={false}>
                {check_id}
              </Link>
            ),
          },
          { heading: METRIC_LABELS[metric], kind: "number", cell: (point) => withInterval(metric, point) },
          { heading: "Rows", kind: "number", cell: ({ rows }) => formatCount(rows) },
        ]}
      />
    </Panel>
  );
}

export function RulesPanel({
  model,
  rules,
  mayEdit,
}: {
  model: Model;
  rules: RuleReport[];
  mayEdit?: boolean;
}): ReactNode {
  if (rules.length === 0 && !mayEdit) return null;
  const editing = { name: model.name, rules: model.settings.rules ?? [] };
  return (
    <Panel
      title="Your rules"
      description={`Each pages once when ${model.task ? "labelled rows" : "calls"} show that it is broken.`}
    >
      {rules.length > 0 && (
        <Table
          label="Rules"
          rows={rules}
          rowKey={(_, index) => index}
          columns={[
            { heading: "Pages when", kind: "prose", cell: describeRule },
            {
              heading: "Newest",
              kind: "number",
              cell: ({ metric, value }) => value !== null && formatPart(metric, value),
            },
            {
              heading: "State",
              cell: ({ value, is_broken }) =>
                is_broken ? (
                  <Badge tone="bad">Broken</Badge>
                ) : value === null ? (
                  <Badge>Not measured</Badge>
                ) : (
                  <Badge tone="good">Not broken</Badge>
                ),
            },
            ...(mayEdit
              ? [{ heading: "", cell: (rule: RuleReport) => <RemoveRule {...editing} index={rules.indexOf(rule)} /> }]
              : []),
          ]}
        />
      )}
      {mayEdit && <AddRule {...editing} metrics={RULE_METRICS.filter((metric) => taskOfRule(metric) === model.task)} />}
    </Panel>
  );
}

function describeRule(rule: RuleReport): string {
  const [segment] = segmentsOf(rule, ["the segment"]);
  const limits = (["below", "above"] as const).flatMap((side) => {
    const limit = rule[side];
    return limit === undefined ? [] : `${side} ${isOfCalls(rule.metric) ? formatPart(rule.metric, limit) : limit}`;
  });
  return `${labelOf(rule.metric)} is ${limits.join(" or ")}${segment ? ` where ${segment.column} = ${segment.value}` : ""}`;
}
