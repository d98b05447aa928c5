"use client";

import { type ReactNode, type SubmitEvent, useState } from "react";
import { Button } from "@/components/ui/Button";
import { TextField } from "@/components/ui/Field";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";

interface Props {
  name: string;
  /** Whether the rows that this run looked at are still the model's latest. */
  mayAcceptRows: boolean;
}

/** What a person can do about a proposal besides approving or rejecting it. */
export function OtherAnswers({ name, mayAcceptRows }: Props): ReactNode {
  const { run, pending, error } = useApi();
  const [done, setDone] = useState<string>();

  async function snooze(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const until = String(new FormData(event.currentTarget).get("until"));
    const snoozed = await run((api) => api("PUT /api/models/{name}/snooze", { name, body: { until } }));
    if (snoozed) setDone(`This model pages nobody until ${until}.`);
  }

  async function accept(): Promise<void> {
    const accepted = await run((api) => api("POST /api/models/{name}/reference/accept", { name, body: {} }));
    if (accepted) setDone("These rows are now the reference.");
  }

  if (done) return <Notice tone="good">{done}</Notice>;
  return (
    <details className="disclosure">
      <summary>{mayAcceptRows ? "Snooze, or accept these rows" : "Snooze this model"}</summary>
      <div className="panel">
        <form className="stack-tight" onSubmit={snooze}>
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
        </form>
        {mayAcceptRows && (
          <div className="stack-tight">
            <p className="hint">
              If the change is meant to stay, later checks can compare with these rows. Harm still pages.
            </p>
            <Button disabled={pending} onClick={accept}>
              Accept as the reference
            </Button>
          </div>
        )}
        <ErrorNotice error={error} />
      </div>
    </details>
  );
}
