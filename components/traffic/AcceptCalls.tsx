"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";

/** The way out of an answered problem that is here to stay, and the way in for a segment that the reference lacks. */
export function AcceptCalls({ name }: { name: string }): ReactNode {
  const { run, pending, error } = useApi();
  return (
    <Panel
      title="Are these calls the new normal?"
      description="Later checks can compare with the last check's calls. What is worse in them then counts as normal. The old reference can be restored under Send data."
    >
      <div className="row">
        <Button
          pending={pending}
          onClick={() => run((api) => api("POST /api/models/{name}/reference/accept", { name, body: {} }))}
        >
          Accept as the reference
        </Button>
      </div>
      <ErrorNotice error={error} />
    </Panel>
  );
}
