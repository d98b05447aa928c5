import type { ReactNode } from "react";
import { formatCount } from "@/components/ui/format";
import { Intervals } from "./Intervals";

export function Training({ result }: { result: { training_rows: number; holdout_rows: number } }): ReactNode {
  const intervals = [
    { label: "to train on", value: result.training_rows },
    { label: "to compare on", value: result.holdout_rows },
  ];
  return <Intervals caption="Rows" intervals={intervals} format={formatCount} bars />;
}
