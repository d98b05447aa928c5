import type { ReactNode } from "react";

/** `share` runs from 0 to 1. Without it, the bar sweeps. */
export function Progress({ label, share }: { label: string; share?: number }): ReactNode {
  const percent = share === undefined ? undefined : Math.round(100 * share);
  return (
    <div className="progress">
      <p role="status">{label}</p>
      <div className="progress-track" role="progressbar" aria-label={label} aria-valuenow={percent}>
        <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
      </div>
    </div>
  );
}
