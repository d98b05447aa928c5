import type { ReactNode } from "react";
import { Readings } from "@/components/ui/Readings";
import type { Proposal } from "@/lib/core/runs/proposal";
import styles from "./run.module.css";

export function Reasons({ proposal: { rationale, figures, confidence } }: { proposal: Proposal }): ReactNode {
  return (
    <div className={styles.reasons}>
      <p className="prose">{rationale}</p>
      <Readings readings={[...figures, { label: "Confidence", value: `${Math.round(100 * confidence)}%` }]} />
    </div>
  );
}
