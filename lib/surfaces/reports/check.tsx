import { CheckReportView } from "@/components/check/CheckReportView";
import { PageHeader } from "@/components/ui/PageHeader";
import { StatusBadge } from "@/components/ui/StatusBadge";
import type { CheckReport } from "@/lib/core/checks/report";
import { renderReportPage } from "./page";

/** What `driftpen check --html` writes. `names` are those of the two tables. */
export function renderCheckReport(report: CheckReport, names: { reference: string; current: string }): string {
  return renderReportPage(
    `Check of ${names.current}`,
    <>
      <PageHeader eyebrow="Check" title={names.current} badges={<StatusBadge status={report.status} />}>
        Compared with {names.reference}.
      </PageHeader>
      <CheckReportView report={report} />
    </>,
  );
}
