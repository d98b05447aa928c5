import type { ReactNode } from "react";
import { Readings } from "@/components/ui/Readings";
import type { Proposal } from "@/lib/core/runs/proposal";
import styles from "./run.module.css";

export function Reasons({ proposal: { rationale, figures, confidence } }: { proposal: Proposal }): ReactNode {
  // The conclusion comes first, and on a phone it must not be lost in its grounds.
  const [conclusion, ...grounds] = rationale.split(/(?<=[.?!])\s+(?=[A-Z])/);
  return (
    <div className={styles.reasons}>
      <p className="prose">{conclusion}</p>
      <Readings readings={[...figures, { label: "Confidence", value: `${Math.round(100 * confidence)}%` }]} />
      {grounds.length > 0 && <p className="lede small">{grounds.join(" ")}</p>}
    </div>
  );
}
