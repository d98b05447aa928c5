import type { ReactNode } from "react";
import { formatDate } from "@/components/ui/format";
import { RowLink } from "@/components/ui/links";
import { Panel } from "@/components/ui/Panel";
import { Sentence } from "@/components/ui/Sentence";
import { StatusBadge } from "@/components/ui/StatusBadge";
import { type Column, Table } from "@/components/ui/Table";
import { modelPath } from "@/lib/core/links";
import type { StoredProblem } from "@/lib/features/deciding/queries/problems";

const MOST_LATER_SHOWN = 3;

/** A line for each problem of the windows that are drawn, with the questions that it came to. */
export function Problems({ name, problems }: { name: string; problems: StoredProblem[] }): ReactNode {
  if (problems.length === 0) return null;
  const linkTo = ({ check_id, window_start }: NonNullable<StoredProblem["closed_by"]>): ReactNode => (
    <RowLink href={modelPath(name, "checks", check_id)}>
      {window_start ? formatDate(window_start) : `Check ${check_id}`}
    </RowLink>
  );
  const columns: Column<StoredProblem>[] = [
    { heading: "Raised", kind: "short", cell: ({ questions: [first] }) => linkTo(first) },
    {
      heading: "Ended",
      kind: "short",
      cell: ({ closed_by, closed_at }) =>
        closed_by ? linkTo(closed_by) : closed_at ? formatDate(closed_at) : <strong>Still open</strong>,
    },
    {
      heading: "Verdict",
      cell: ({ questions }) => <StatusBadge status={questions.at(-1)?.action === "retrain" ? "RETRAIN" : "ESCALATE"} />,
    },
    {
      heading: "What was seen",
      kind: "prose",
      cell: ({ questions: [first, ...later] }) => (
        <>
          <Sentence>{first.cause}</Sentence>
          {later.slice(-MOST_LATER_SHOWN).map((question, at) => (
            <p key={at} className="hint">
              Asked again on {question.window_start ? formatDate(question.window_start) : `check ${question.check_id}`}:{" "}
              <Sentence>{question.cause}</Sentence>
            </p>
          ))}
        </>
      ),
    },
  ];
  return (
    <Panel
      title="Problems"
      description="What these windows raised, dated by their rows. Of a history that was checked at once, only what was still open at its end paged anyone."
    >
      <Table label="Problems" columns={columns} rows={problems} rowKey={({ id }) => id} />
    </Panel>
  );
}
