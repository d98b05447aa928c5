"use client";

import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import { useApi } from "@/components/ui/use-api";
import type { SourceTest } from "@/lib/platform/sources/explore";

export function TestSource({ name }: { name: string }): ReactNode {
  const { run, pending, error } = useApi();
  const [test, setTest] = useState<SourceTest>();
  const tryIt = async (): Promise<void> => setTest(await run((api) => api("POST /api/sources/{name}/test", { name })));
  return (
    <div className="row">
      <Button size="small" pending={pending} aria-label={`Test ${name}`} onClick={tryIt}>
        Test
      </Button>
      {test && <Badge tone={test.ok ? "good" : "bad"}>{test.ok ? "Answers" : "Fails"}</Badge>}
      <span className="hint" role="status">
        {error ?? test?.message}
      </span>
    </div>
  );
}
