import type { ReactNode } from "react";
import type { ResultOf } from "@/lib/agent/tools/call";
import { formatMetric, METRIC_LABELS } from "@/lib/core/metrics/catalogue";
import { counted } from "@/lib/core/words";
import { Gain } from "./GateComparison";
import { Intervals } from "./Intervals";

export function TrialResult({ result: { trial } }: { result: ResultOf<"run_trial"> }): ReactNode {
  if (!trial) return null;
  const { metric, against, before, after, gain, train_rows, holdout_rows } = trial;
  if (before === null || after === null) return null;
  return (
    <>
      <Intervals
        caption={`${METRIC_LABELS[metric]} on ${counted(holdout_rows, "later row")}`}
        intervals={[
          { label: against === "champion" ? "champion" : "fit on old rows", value: before, tone: "neutral" },
          { label: "trial model", value: after },
        ]}
        format={(value) => formatMetric(metric, value)}
        bars
      />
      <Gain metric={metric} gain={gain} />
      <p className="hint">The trial model was fitted on {counted(train_rows, "row")}, and is never deployed.</p>
    </>
  );
}
