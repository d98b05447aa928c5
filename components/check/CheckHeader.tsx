import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/Button";
import { formatDate, formatTime } from "@/components/ui/format";
import { STATUSES, StatusBadge } from "@/components/ui/StatusBadge";
import { Time } from "@/components/ui/Time";
import { modelPath, runPath } from "@/lib/core/links";
import type { Neighbours } from "@/lib/features/judging/queries/neighbours";
import type { TimelineEntry } from "@/lib/features/judging/queries/timeline";

interface Props extends Neighbours {
  modelName: string;
  check: TimelineEntry;
}

export function CheckHeader({ modelName, check, older, newer }: Props): ReactNode {
  const { window_start: start, window_end: end, run } = check;
  const step = (label: string, id?: number): ReactNode =>
    id && (
      <ButtonLink size="small" href={modelPath(modelName, "checks", id)}>
        {label}
      </ButtonLink>
    );
  return (
    <header className="panel-header">
      <div>
        <div className="row">
          <h2>Check {check.id}</h2>
          <StatusBadge status={check.status} />
        </div>
        <p>
          Checked <Time at={check.created_at} />
          {start && end && start !== end && `, on rows from ${formatTime(start)} to ${formatTime(end)} UTC`}
          {start && start === end && start.endsWith("T00:00:00.000Z") && `, on rows of ${formatDate(start)}`}.
        </p>
      </div>
      <div className="row">
        {run && (
          <ButtonLink size="small" variant="primary" href={runPath(run.thread_id)}>
            Investigation{run.verdict && `: ${STATUSES[run.verdict].label}`}
          </ButtonLink>
        )}
        {step("Older", older)}
        {step("Newer", newer)}
      </div>
    </header>
  );
}
