import { BacktestChart } from "@/components/backtest/BacktestChart";
import { PageHeader } from "@/components/ui/PageHeader";
import { Panel } from "@/components/ui/Panel";
import { StatusBadge } from "@/components/ui/StatusBadge";
import { Table } from "@/components/ui/Table";
import { type Backtest, POLICIES } from "@/lib/core/backtest/backtest";
import { describeLeftOut, headline, outcomeOf, POLICY_LABELS } from "@/lib/core/backtest/summary";
import { formatMetric, METRIC_LABELS, metricName } from "@/lib/core/metrics/catalogue";
import { counted } from "@/lib/core/words";
import { renderReportPage } from "./page";

/** What `driftpen backtest --html` writes. `name` is the table's. */
export function renderBacktestReport(result: Backtest, name: string): string {
  const { metric, policies, windows, rows, label_delay } = result;
  const pages = windows.filter(({ paged }) => paged);
  const labels = label_delay > 0 ? `${counted(label_delay, "window")} late` : "as each window closed";
  const method = `The reference was the first ${counted(rows.reference, "row")}, and ${counted(rows.replayed, "row")} were replayed. Labels arrived ${labels}, and every proposal counts as approved.`;
  return renderReportPage(
    `Backtest of ${name}`,
    <>
      <PageHeader eyebrow="Backtest" title={name}>
        {headline(result)} {describeLeftOut(result)}
      </PageHeader>
      <Panel title="Policies" description={method}>
        <Table
          label="Policies"
          rows={[...POLICIES]}
          rowKey={(policy) => policy}
          columns={[
            { heading: "Policy", cell: (policy) => POLICY_LABELS[policy] },
            {
              heading: `Mean ${metricName(metric)}`,
              kind: "number",
              cell: (policy) => formatMetric(metric, policies[policy].mean),
            },
            { heading: "Pages", kind: "number", cell: (policy) => policies[policy].pages },
            { heading: "Retrains", kind: "number", cell: (policy) => policies[policy].retrains },
          ]}
        />
      </Panel>
      <Panel
        title={`${METRIC_LABELS[metric]} by window`}
        description="Each is scored by the champion in force when it began."
      >
        <BacktestChart result={result} />
      </Panel>
      {pages.length > 0 && (
        <Panel title="What you would have been asked">
          <Table
            label="Pages"
            rows={pages}
            rowKey={({ index }) => index}
            columns={[
              {
                heading: "When",
                cell: ({ index, start_time }) => (
                  <span style={{ whiteSpace: "nowrap" }}>
                    Window {start_time ? `${index} (${start_time.slice(0, 10)})` : index}
                  </span>
                ),
              },
              { heading: "Verdict", cell: ({ verdict }) => <StatusBadge status={verdict} /> },
              { heading: "Outcome", cell: (step) => outcomeOf(step) },
              { heading: "Why", kind: "prose", cell: ({ rationale }) => rationale },
            ]}
          />
        </Panel>
      )}
    </>,
  );
}
