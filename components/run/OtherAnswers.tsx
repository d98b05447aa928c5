"use client";

import { type ReactNode, type SubmitEvent, useState } from "react";
import { questionOf } from "@/components/approvals/question";
import { describeReview } from "@/components/send/review-words";
import { Button } from "@/components/ui/Button";
import { TextField } from "@/components/ui/Field";
import { Form } from "@/components/ui/Form";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import { useDraft } from "@/components/ui/use-draft";

interface Props {
  name: string;
  threadId: string;
  /** Whether the rows that this run looked at are still the model's latest. */
  mayAcceptRows: boolean;
}

/** What a person can do about a proposal besides approving or rejecting it. */
export function OtherAnswers({ name, threadId, mayAcceptRows }: Props): ReactNode {
  const { run, pending, error } = useApi();
  const [done, setDone] = useState<string>();
  // What was typed beside Approve goes with these answers too.
  const { note } = useDraft<"note">(`answer:${threadId}`).typed;

  async function snooze(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const until = String(new FormData(event.currentTarget).get("until"));
    const snoozed = await run(async (api) => {
      // Asked now, since a question may have come after this page did.
      const { approvals } = await api("GET /api/approvals", { query: { model: name, status: "pending" } });
      const others = approvals
        .filter(({ thread_id }) => thread_id !== threadId)
        .map((other) => `“${questionOf(other)}”`);
      if (others.length > 0 && !confirm(`This also closes, unanswered: ${others.join(", ")}. Snooze anyway?`)) return;
      return api("PUT /api/models/{name}/snooze", { name, body: { until, note } });
    });
    if (snoozed) setDone(`This model pages nobody until ${until}.`);
  }

  async function accept(): Promise<void> {
    const accepted = await run(async (api) => {
      const lost = describeReview(await api("GET /api/models/{name}/reference/accept", { name }));
      if (lost && !confirm(`${lost.replaceAll("`", "")} Accept them anyway?`)) return;
      return api("POST /api/models/{name}/reference/accept", { name, body: { note } });
    });
    if (accepted) setDone("These rows are now the reference. The last one can be restored under Send data.");
  }

  if (done) return <Notice tone="good">{done}</Notice>;
  return (
    <details className="disclosure">
      <summary>{mayAcceptRows ? "Snooze, or accept these rows" : "Snooze this model"}</summary>
      <Form className="panel" error={error} onSubmit={snooze}>
        <div className="stack-tight">
          <TextField
            label="Page nobody until"
            name="until"
            type="date"
            required
            hint="Checks go on, and are recorded."
          />
          <Button type="submit" disabled={pending}>
            Snooze
          </Button>
        </div>
        {mayAcceptRows && (
          <div className="stack-tight">
            <p className="hint">
              If the change is meant to stay, later checks can compare with these rows. A table&apos;s expected level
              stays, so its harm still pages. For live traffic, what is worse in them becomes normal.
            </p>
            <Button disabled={pending} onClick={accept}>
              Accept as the reference
            </Button>
          </div>
        )}
        <ErrorNotice error={error} />
      </Form>
    </details>
  );
}
