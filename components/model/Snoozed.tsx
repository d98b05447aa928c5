"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { Time } from "@/components/ui/Time";
import { useApi } from "@/components/ui/use-api";

export function Snoozed({ name, until, mayWake }: { name: string; until: string; mayWake: boolean }): ReactNode {
  const { run, pending, error } = useApi();
  return (
    <Notice tone="warn">
      <div className="row">
        <p>
          Snoozed: it pages nobody until <Time at={until} exact /> UTC.
        </p>
        {mayWake && (
          <Button
            size="small"
            pending={pending}
            onClick={() => run((api) => api("DELETE /api/models/{name}/snooze", { name }))}
          >
            End the snooze
          </Button>
        )}
      </div>
      <ErrorNotice error={error} />
    </Notice>
  );
}
