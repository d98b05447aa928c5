import type { ReactNode } from "react";
import { formatPercent } from "@/components/ui/format";
import { type Bin, totals } from "@/lib/core/statistics/bins";
import { counted, shortened } from "@/lib/core/words";
import type { LegendKey } from "./Legend";

const REFERENCE = "var(--grid-strong)";
const CURRENT = "var(--pen)";

export const DISTRIBUTION_KEYS: LegendKey[] = [
  { label: "Reference", shape: "block", color: REFERENCE },
  { label: "Current", shape: "block", color: CURRENT },
];

const WIDTH = 320;
const LETTER_WIDTH = 7;
const MOST_CATEGORIES = 6;

interface Props {
  name: string;
  bins: Bin[];
  /** Numbers keep their order, from left to right. Categories are listed, those that moved most first. */
  ordered: boolean;
}

/** Each bin's share of the current rows, as a thin bar inside the reference's wide one. */
export function Distribution({ name, bins, ordered }: Props): ReactNode {
  const sum = totals(bins);
  const shares = bins
    .filter(({ reference, current }) => reference + current > 0)
    .map(({ label, reference, current }) => ({
      label,
      reference: reference / (sum.reference || 1),
      current: current / (sum.current || 1),
    }));
  if (shares.length === 0) return null;

  const shown = ordered ? shares : mostMoved(shares);
  // A round top with room to spare, so that the noise in a stable column looks as small as it is.
  const top = Math.ceil(5 * Math.max(...shown.flatMap(({ reference, current }) => [reference, current]))) / 5;
  const height = ordered ? 122 : 20 * shown.length;
  return (
    <svg
      className="distribution"
      viewBox={`0 0 ${WIDTH} ${height}`}
      role="img"
      aria-label={`${name}, reference against current. ${shown.map(describe).join(". ")}`}
    >
      {ordered ? <Histogram bins={shown} top={top} /> : <Categories bins={shown} top={top} />}
    </svg>
  );
}

function describe({ label, reference, current }: Bin): string {
  return `${label}: from ${formatPercent(reference)} to ${formatPercent(current)}`;
}

function mostMoved(shares: Bin[]): Bin[] {
  const ranked = shares.toSorted((a, b) => Math.abs(b.current - b.reference) - Math.abs(a.current - a.reference));
  if (ranked.length <= MOST_CATEGORIES) return ranked;
  const rest = ranked.splice(MOST_CATEGORIES - 1);
  return [...ranked, { label: counted(rest.length, "other"), ...totals(rest) }];
}

function Histogram({ bins, top }: { bins: Bin[]; top: number }): ReactNode {
  const [left, floor, tallest] = [36, 104, 98];
  const step = (WIDTH - left) / bins.length;
  const last = bins.length - 1;
  const crowded = bins.some(({ label }) => label.length * LETTER_WIDTH > step);
  const labelled = new Set(crowded ? [0, Math.floor(last / 2), last] : bins.keys());

  function bar(index: number, share: number, thickness: number, fill: string): ReactNode {
    const height = (share / top) * tallest;
    const x = left + step * (index + (1 - thickness) / 2);
    return <rect x={x} y={floor - height} width={step * thickness} height={height} fill={fill} />;
  }

  return (
    <>
      {[0, 0.5, 1].map((part) => (
        <g key={part} transform={`translate(0 ${floor - part * tallest})`}>
          <path d={`M${left} 0H${WIDTH}`} stroke={part ? "var(--grid)" : "var(--rule-strong)"} />
          <text x={left - 6} y="3" textAnchor="end">{`${Math.round(100 * part * top)}%`}</text>
        </g>
      ))}
      {bins.map((bin, index) => (
        <g key={index}>
          <title>{describe(bin)}</title>
          {bar(index, bin.reference, 0.88, REFERENCE)}
          {bar(index, bin.current, 0.34, CURRENT)}
          {labelled.has(index) && (
            <text
              x={left + step * (index + 0.5)}
              y={floor + 14}
              textAnchor={crowded && index === last ? "end" : "middle"}
              dx={crowded && index === last ? step / 2 : 0}
            >
              {shortened(bin.label, 13)}
            </text>
          )}
        </g>
      ))}
    </>
  );
}

function Categories({ bins, top }: { bins: Bin[]; top: number }): ReactNode {
  const [left, longest] = [96, 184];
  return bins.map((bin, index) => (
    <g key={index} transform={`translate(0 ${20 * index})`}>
      <title>{describe(bin)}</title>
      <text y="13" fill="var(--ink-soft)">
        {shortened(bin.label, 15)}
      </text>
      <rect x={left} y="2" width={(bin.reference / top) * longest} height="15" fill={REFERENCE} />
      <rect x={left} y="7" width={(bin.current / top) * longest} height="5" fill={CURRENT} />
      <text x={WIDTH} y="13" textAnchor="end">
        {formatPercent(bin.current)}
      </text>
    </g>
  ));
}
