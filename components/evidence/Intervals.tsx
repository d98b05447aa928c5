import { scaleLinear } from "d3-scale";
import type { CSSProperties, ReactNode } from "react";
import type { Tone } from "@/components/ui/Badge";
import styles from "./evidence.module.css";

interface Interval {
  label: string;
  value: number;
  low?: number;
  high?: number;
  tone?: Tone;
}

interface Props {
  caption: string;
  intervals: Interval[];
  format(value: number): string;
  /** A value to read the others against, such as no gain. */
  baseline?: number;
  /** Draws each value as a bar from zero. */
  bars?: boolean;
}

/** Values on one scale, a row each, with their intervals where they have them. */
export function Intervals({ caption, intervals, format, baseline, bars }: Props): ReactNode {
  if (intervals.length === 0) return null;
  const values = intervals.flatMap(({ value, low = value, high = value }) => [low, value, high]);
  const shown = [...values, ...(bars ? [0] : []), baseline ?? values[0]];
  const scale = scaleLinear([Math.min(...shown), Math.max(...shown)], [0, 100]).nice(3);
  const span = (from: number, to = from): CSSProperties => ({
    left: `${scale(Math.min(from, to)).toFixed(2)}%`,
    width: `${Math.abs(scale(to) - scale(from)).toFixed(2)}%`,
  });
  const ticks = scale.ticks(3);

  return (
    <figure className={styles.intervals}>
      <figcaption>{caption}</figcaption>
      {intervals.map(({ label, value, low, high, tone = "pen" }) => (
        <div key={label} data-tone={tone}>
          <span>{label}</span>
          <span className={styles.track}>
            {ticks.map((tick) => (
              <i key={tick} data-mark="tick" style={span(tick)} />
            ))}
            {low !== undefined && <i data-mark="interval" style={span(low, high)} />}
            <i data-mark={bars ? "bar" : "value"} style={bars ? span(0, value) : span(value)} />
            {baseline !== undefined && <i data-mark="baseline" style={span(baseline)} />}
          </span>
          <span className="mono">
            {format(value)}
            {low !== undefined && high !== undefined && (
              <span className="visually-hidden">{`, from ${format(low)} to ${format(high)}`}</span>
            )}
          </span>
        </div>
      ))}
      <span className={styles.axis} aria-hidden="true">
        {[ticks[0], ...ticks.slice(1).slice(-1)].map((tick) => (
          <span key={tick} style={span(tick)}>
            {format(tick)}
          </span>
        ))}
      </span>
    </figure>
  );
}
