"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/Button";
import { TextField } from "@/components/ui/Field";
import { ErrorNotice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";

export function RollBack({ name, from, to }: { name: string; from: number; to: number }): ReactNode {
  const { run, pending, error } = useApi();
  const [note, setNote] = useState<string | null>(null);

  function submit(event: FormEvent): void {
    event.preventDefault();
    run((api) => api("POST /api/models/{name}/rollback", { name, body: { note, from_version: from } }));
  }

  if (note === null) {
    return (
      <div className="row">
        <Button onClick={() => setNote("")}>Roll back to version {to}…</Button>
      </div>
    );
  }
  return (
    <form className="stack-tight" onSubmit={submit}>
      <TextField
        label="Why? (optional)"
        hint={`Version ${to} becomes the champion again, with its own reference. The audit trail keeps your note.`}
        maxLength={2000}
        autoFocus
        onChange={(edit) => setNote(edit.target.value)}
      />
      <div className="row">
        <Button type="submit" variant="danger" pending={pending}>
          Roll back to version {to}
        </Button>
        <Button variant="quiet" onClick={() => setNote(null)}>
          Keep version {from}
        </Button>
      </div>
      <ErrorNotice error={error} />
    </form>
  );
}
