import type { ReactNode } from "react";
import { Readings } from "@/components/ui/Readings";
import type { Proposal } from "@/lib/core/runs/proposal";
import { splitRationale } from "./rationale";
import styles from "./run.module.css";

export function Reasons({ proposal: { rationale, figures, confidence } }: { proposal: Proposal }): ReactNode {
  const { conclusion, grounds } = splitRationale(rationale);
  return (
    <div className={styles.reasons}>
      <p className="prose">{conclusion}</p>
      <Readings readings={[...figures, { label: "Confidence", value: `${Math.round(100 * confidence)}%` }]} />
      {grounds && <p className="lede small">{grounds}</p>}
    </div>
  );
}
