"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";

export function SignOut({ name }: { name: string }): ReactNode {
  const { run, pending, error } = useApi();
  return (
    <div className="row">
      <ErrorNotice error={error} />
      <span className="mono small muted">{name}</span>
      <Button
        variant="quiet"
        size="small"
        pending={pending}
        onClick={() => run((api) => api("DELETE /api/session", {}))}
      >
        Sign out
      </Button>
    </div>
  );
}
