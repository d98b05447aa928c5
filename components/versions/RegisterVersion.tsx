"use client";

import { useRouter } from "next/navigation";
import type { FormEvent, ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { TextField } from "@/components/ui/Field";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";
import { runPath } from "@/lib/core/links";

export function RegisterVersion({ name }: { name: string }): ReactNode {
  const router = useRouter();
  const { run, pending, error } = useApi();

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const body = { label: String(form.get("label")), uri: String(form.get("uri")) || null };
    const asked = await run((api) => api("POST /api/models/{name}/versions", { name, body }));
    if (asked) router.push(runPath(asked.thread_id));
  }

  return (
    <Panel
      title="Register a version"
      description="For one that you trained elsewhere. Its promotion waits for an approval."
    >
      <form className="stack-tight" onSubmit={submit}>
        <div className="columns">
          <TextField
            label="Its name"
            name="label"
            hint="As your version column will spell it."
            required
            maxLength={200}
          />
          <TextField
            label="Where it is kept (optional)"
            name="uri"
            hint="Handed to the deploy hook."
            maxLength={2000}
          />
        </div>
        <div className="row">
          <Button type="submit" pending={pending}>
            Register
          </Button>
        </div>
        <ErrorNotice error={error} />
      </form>
    </Panel>
  );
}
