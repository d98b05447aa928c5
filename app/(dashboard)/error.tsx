"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { EmptyState } from "@/components/ui/EmptyState";

export default function ErrorPage(): ReactNode {
  return (
    <EmptyState
      title="This page could not be drawn"
      action={<Button onClick={() => location.reload()}>Try again</Button>}
    >
      Nothing was changed. The server's log has the cause.
    </EmptyState>
  );
}
