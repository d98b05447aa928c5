import Link from "next/link";
import type { ReactNode } from "react";
import { Notice } from "@/components/ui/Notice";
import { modelPath } from "@/lib/core/links";

/** `logged` is the name that the newest checked rows bear, where it is not the champion's. */
export function OtherVersionServes({ name, logged }: { name: string; logged?: string }): ReactNode {
  return (
    logged !== undefined && (
      <Notice tone="warn">
        <p>
          The newest rows were scored by “{logged}”, which is not the champion. They are held to the champion's expected
          level, and a retrain or a rollback would replace it. If it is meant to serve, make it the champion under{" "}
          <Link href={modelPath(name, "versions")}>Versions</Link>.
        </p>
      </Notice>
    )
  );
}
