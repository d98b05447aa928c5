"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";

export function SendTest(): ReactNode {
  const { run, pending, error } = useApi();
  return (
    <>
      <Button size="small" pending={pending} onClick={() => run((api) => api("POST /api/channels/test", {}))}>
        Test every channel
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}
