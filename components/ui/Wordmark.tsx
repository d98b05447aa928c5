import type { ReactNode } from "react";

/** A steady trace that drifts, and the pen at its end. */
export function Wordmark(): ReactNode {
  return (
    <span className="wordmark">
      <svg width="32" height="22" viewBox="0 0 32 22" aria-hidden="true">
        <path
          d="M1 16h4c2 0 2-4 4-4s2 8 4.5 8S16 9 18.5 9s2 4 4 4S25 7 28 4"
          fill="none"
          stroke="var(--pen)"
          strokeWidth="1.8"
          strokeLinecap="round"
        />
        <circle cx="28" cy="4" r="2.8" fill="var(--bad)" />
      </svg>
      Driftpen
    </span>
  );
}
