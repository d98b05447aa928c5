import type { ReactNode } from "react";
import { DISTRIBUTION_KEYS } from "@/components/charts/Distribution";
import { Legend } from "@/components/charts/Legend";
import { CallSegments } from "@/components/traffic/CallSegments";
import { Measures } from "@/components/traffic/Measures";
import { Badge } from "@/components/ui/Badge";
import { formatCount, formatStatistic } from "@/components/ui/format";
import { Notice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { Readings } from "@/components/ui/Readings";
import { Sentence } from "@/components/ui/Sentence";
import type { CheckReport, Finding } from "@/lib/core/checks/report";
import { rankColumns } from "@/lib/core/checks/report";
import { describeUnwatched } from "@/lib/core/checks/status";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import { ColumnCard } from "./ColumnCard";
import { ColumnTable } from "./ColumnTable";
import { WhatIsNew } from "./WhatIsNew";

const MOST_DRAWN = 60;

interface Props {
  report: CheckReport;
  roles?: ColumnRoles;
  /** What a person can do about a finding. */
  actionFor?: (finding: Finding) => ReactNode;
  children?: ReactNode;
}

/** It is also rendered to a file, so it uses no link, hook or CSS module. `children` come before the columns. */
export function CheckReportView({ report, roles, actionFor, children }: Props): ReactNode {
  if (report.traffic)
    return (
      <>
        <Measures report={report.traffic} />
        <CallSegments segments={report.traffic.segments} />
      </>
    );
  const faults = report.findings.filter(({ severity }) => severity === "broken");
  const notes = report.findings.filter(({ severity }) => severity === "note");
  const { ranked, broken } = rankColumns(report);
  const drawable = ranked.filter(({ bins }) => bins.length > 0);
  const drifted = ranked.filter(({ status }) => status === "drifted");
  const judged = drifted.length + ranked.filter(({ status }) => status === "stable").length;

  return (
    <>
      <Unwatched report={report} roles={roles} />
      <Readings
        readings={[
          { label: "Current rows", value: formatCount(report.rows.current) },
          { label: "Reference rows", value: formatCount(report.rows.reference) },
          { label: "Columns drifted", value: judged ? `${drifted.length} of ${judged}` : "None judged" },
          { label: "Data faults", value: faults.length },
        ]}
      />
      {report.findings.length > 0 && <Findings findings={[...faults, ...notes]} actionFor={actionFor} />}
      {report.multivariate?.drifted && (
        <Notice tone="warn" title="The columns have moved together.">
          A classifier tells current rows from the reference's with an AUC of {formatStatistic(report.multivariate.auc)}
          {report.multivariate.columns.length > 0 && `, mostly by ${report.multivariate.columns.join(", ")}`}.
        </Notice>
      )}
      {drifted.map(
        ({ name, content }) => content && !broken.has(name) && <WhatIsNew key={name} name={name} content={content} />,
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

/** A row's id and time are not meant to be watched, and its label may come later. */
export function Unwatched({ report, roles: { id, time, label } = {} }: Pick<Props, "report" | "roles">): ReactNode {
  const unwatched = describeUnwatched({
    columns: report.columns.filter(({ name }) => ![id, time, label].includes(name)),
  });
  return (
    unwatched && (
      <Notice>
        <Sentence>{`${unwatched}.`}</Sentence>
      </Notice>
    )
  );
}

function Findings({ findings, actionFor }: { findings: Finding[] } & Pick<Props, "actionFor">): ReactNode {
  return (
    <Panel title="Findings">
      <ul className="findings">
        {findings.map((finding) => (
          <li key={`${finding.kind} ${finding.column} ${finding.message}`}>
            {finding.severity === "broken" ? (
              <Badge tone="bad">Fault</Badge>
            ) : (
              <Badge>{finding.overruled ? "Normal" : "Note"}</Badge>
            )}
            <div className="stack-tight">
              <p>
                <Sentence>{finding.message}</Sentence> <span className="tag">{finding.kind}</span>
              </p>
              {actionFor?.(finding)}
            </div>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
