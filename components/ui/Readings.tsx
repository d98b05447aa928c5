import type { ReactNode } from "react";

export interface Reading {
  label: string;
  value: ReactNode;
  note?: ReactNode;
}

/** A few figures, large, side by side. */
export function Readings({ readings }: { readings: Reading[] }): ReactNode {
  return (
    <dl className="readings">
      {readings.map(({ label, value, note }) => (
        <div key={label}>
          <dt className="eyebrow">{label}</dt>
          <dd className="reading-value">{value}</dd>
          {note && <dd className="hint">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
