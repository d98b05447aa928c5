import type { ReactNode } from "react";
import { DISTRIBUTION_KEYS } from "@/components/charts/Distribution";
import { Legend } from "@/components/charts/Legend";
import { Badge } from "@/components/ui/Badge";
import { formatCount, formatStatistic } from "@/components/ui/format";
import { Notice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { Readings } from "@/components/ui/Readings";
import { Sentence } from "@/components/ui/Sentence";
import { rankColumns } from "@/lib/core/checks/rank";
import type { CheckReport, Finding } from "@/lib/core/checks/report";
import { ColumnCard } from "./ColumnCard";
import { ColumnTable } from "./ColumnTable";

const MOST_DRAWN = 60;

/** It is also rendered to a file, so it uses no link, hook or CSS module. `children` come before the columns. */
export function CheckReportView({ report, children }: { report: CheckReport; children?: ReactNode }): ReactNode {
  const faults = report.findings.filter(({ severity }) => severity === "broken");
  const notes = report.findings.filter(({ severity }) => severity === "note");
  const { ranked, broken } = rankColumns(report);
  const drawable = ranked.filter(({ bins }) => bins.length > 0);
  const drifted = ranked.filter(({ status }) => status === "drifted");
  const judged = drifted.length + ranked.filter(({ status }) => status === "stable").length;

  return (
    <>
      <Readings
        readings={[
          { label: "Current rows", value: formatCount(report.rows.current) },
          { label: "Reference rows", value: formatCount(report.rows.reference) },
          { label: "Columns drifted", value: judged ? `${drifted.length} of ${judged}` : "None judged" },
          { label: "Data faults", value: faults.length },
        ]}
      />
      {report.findings.length > 0 && <Findings findings={[...faults, ...notes]} />}
      {report.multivariate?.drifted && (
        <Notice tone="warn" title="The columns have moved together.">
          A classifier tells current rows from the reference's with an AUC of {formatStatistic(report.multivariate.auc)}
          {report.multivariate.columns.length > 0 && `, mostly by ${report.multivariate.columns.join(", ")}`}.
        </Notice>
      )}
      {children}
      {drawable.length > 0 && (
        <Panel
          title="Distributions"
          description={`The share of rows in each bin, ${drawable.length > MOST_DRAWN ? `for the ${MOST_DRAWN} columns that moved most` : "with the columns that moved most first"}.`}
          actions={<Legend keys={DISTRIBUTION_KEYS} />}
        >
          <div className="column-cards">
            {drawable.slice(0, MOST_DRAWN).map((column) => (
              <ColumnCard key={column.name} column={column} broken={broken.has(column.name)} />
            ))}
          </div>
        </Panel>
      )}
      <Panel title="Statistics" description="Each p-value is given before the correction across columns.">
        <ColumnTable columns={ranked} broken={broken} />
      </Panel>
    </>
  );
}

function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <Panel title="Findings">
      <ul className="findings">
        {findings.map(({ kind, severity, column, message }) => (
          <li key={`${kind} ${column} ${message}`}>
            {severity === "broken" ? <Badge tone="bad">Fault</Badge> : <Badge>Note</Badge>}
            <p>
              <Sentence>{message}</Sentence> <span className="tag">{kind}</span>
            </p>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
