"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { CallState } from "@/components/ui/CallState";
import { useApi } from "@/components/ui/use-api";
import { modelPath, runPath } from "@/lib/core/links";
import { counted } from "@/lib/core/words";
import styles from "./send.module.css";

export function WaitingRows({ name, rows, mayCheck }: { name: string; rows: number; mayCheck: boolean }): ReactNode {
  const router = useRouter();
  const call = useApi();

  function checkNow(): void {
    call.run(async (api) => {
      const { check, investigation } = await api("POST /api/models/{name}/checks", { name });
      // With no id, another check took the rows first, and the overview has it.
      const checkPath = check.id ? modelPath(name, "checks", check.id) : modelPath(name);
      router.push(investigation ? runPath(investigation.thread_id) : checkPath);
    });
  }

  if (rows === 0 && !call.pending) return null;
  return (
    <div className="notice stack-tight" data-tone="pen">
      <div className={styles.waiting}>
        <p role="status">{rows > 0 && `${counted(rows, "row is", "rows are")} waiting to be checked.`}</p>
        {mayCheck && (
          <Button variant="primary" pending={call.pending} onClick={checkNow}>
            Check now
          </Button>
        )}
      </div>
      <CallState call={call} doing="Comparing them with the reference, and investigating if there is cause" />
    </div>
  );
}
