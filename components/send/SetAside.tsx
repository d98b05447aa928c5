"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import { counted } from "@/lib/core/words";

export function SetAside({ name, rows, mayChange }: { name: string; rows: number; mayChange: boolean }): ReactNode {
  const { run, pending, error } = useApi();
  const [refusal, setRefusal] = useState<string | null>(null);
  const [isDiscarding, setDiscarding] = useState(false);
  const recover = (): unknown =>
    run(async (api) => setRefusal((await api("POST /api/models/{name}/set-aside", { name })).refusals[0] ?? null));
  const choices = isDiscarding ? (
    <>
      <Button
        size="small"
        variant="danger"
        pending={pending}
        onClick={() => run((api) => api("DELETE /api/models/{name}/set-aside", { name }))}
      >
        Discard for good
      </Button>
      <Button size="small" variant="quiet" onClick={() => setDiscarding(false)}>
        Keep
      </Button>
    </>
  ) : (
    <>
      <Button size="small" pending={pending} onClick={recover}>
        Read again
      </Button>
      <Button size="small" variant="quiet" onClick={() => setDiscarding(true)}>
        Discard…
      </Button>
      <a href={`/api/models/${encodeURIComponent(name)}/set-aside`} download="set-aside.json">
        Download
      </a>
    </>
  );
  return (
    <Notice tone="warn" title={`${counted(rows, "row")} set aside`}>
      <div className="stack-tight">
        <p>The model changed just after these came, and cannot read them. They are kept, and are in no check.</p>
        {mayChange && <div className="row">{choices}</div>}
        <ErrorNotice error={error ?? refusal} />
      </div>
    </Notice>
  );
}
