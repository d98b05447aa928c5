import type { ReactNode } from "react";
import type { ResultOf } from "@/lib/agent/tools/call";
import { ProbeFindings } from "./ProbeFindings";
import { SideBySide } from "./SideBySide";

export function ProbeEvidence({ result: { probes } }: { result: ResultOf<"get_probe_results"> }): ReactNode {
  return (
    probes && (
      <div className="stack-tight">
        <ProbeFindings report={probes.report} />
        <SideBySide prompts={probes.examples} />
      </div>
    )
  );
}
