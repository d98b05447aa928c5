import type { ReactNode } from "react";

const SHAPES = {
  line: <path d="M0 6H16" strokeWidth="2" />,
  dashed: <path d="M0 6H16" strokeWidth="1.5" strokeDasharray="4 2" />,
  upright: <path d="M8 0V12" strokeWidth="1.5" />,
  block: <rect x="3" y="1" width="10" height="10" stroke="none" />,
  dot: <circle cx="8" cy="6" r="3.5" stroke="none" />,
  ring: <circle cx="8" cy="6" r="3" fill="none" strokeWidth="1.5" />,
};

export interface LegendKey {
  label: string;
  shape: keyof typeof SHAPES;
  color: string;
}

export function Legend({ keys }: { keys: LegendKey[] }): ReactNode {
  return (
    <ul className="legend">
      {keys.map(({ label, shape, color }) => (
        <li key={label}>
          <svg width="16" height="12" fill={color} stroke={color} aria-hidden="true">
            {SHAPES[shape]}
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
