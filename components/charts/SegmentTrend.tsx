import { scaleLinear } from "d3-scale";
import { area, line } from "d3-shape";
import type { ReactNode } from "react";
import { formatMetric, METRIC_LABELS } from "@/lib/core/metrics/catalogue";
import type { Estimate as Point } from "@/lib/core/metrics/performance";
import type { SegmentReport } from "@/lib/features/deciding/queries/parts";

const [HEIGHT, MARGIN] = [32, 4];

/** A segment's metric in each summary. */
export function SegmentTrend({ segment, width }: { segment: SegmentReport; width?: number }): ReactNode {
  const { metric, history, expected, is_harmed } = segment;
  const label = `${METRIC_LABELS[metric]}, oldest first: ${history.map(({ value }) => formatMetric(metric, value)).join(", ")}`;
  return <LevelTrend history={history} expected={expected} isHarmed={is_harmed} label={label} width={width} />;
}

interface Props {
  history: Point[];
  expected: { value: number } | null;
  isHarmed: boolean;
  label: string;
  width?: number;
}

/** A figure over time, with its interval, against its expected level. */
export function LevelTrend({ history, expected, isHarmed, label, width = 140 }: Props): ReactNode {
  const drawn = [...history.flatMap(({ low, high }) => [low, high]), ...(expected ? [expected.value] : [])];
  const x = scaleLinear([0, history.length - 1], [MARGIN, width - MARGIN]);
  const y = scaleLinear([Math.min(...drawn), Math.max(...drawn)], [HEIGHT - MARGIN, MARGIN]);
  const across = (_: Point, index: number): number => x(index);
  const band = area<Point>(
    across,
    ({ low }) => y(low),
    ({ high }) => y(high),
  );
  const trace = line<Point>(across, ({ value }) => y(value));
  const color = isHarmed ? "var(--bad)" : "var(--pen)";
  return (
    <svg width={width} height={HEIGHT} role="img" aria-label={label} style={{ verticalAlign: "middle" }}>
      <path d={band(history) ?? ""} fill={color} fillOpacity={0.12} />
      {expected && <path d={`M0 ${y(expected.value)}H${width}`} stroke="var(--rule-strong)" strokeDasharray="4 3" />}
      <path d={trace(history) ?? ""} fill="none" stroke={color} strokeWidth="1.5" strokeLinejoin="round" />
      <circle cx={x(history.length - 1)} cy={y(history[history.length - 1].value)} r={2.5} fill={color} />
    </svg>
  );
}
