import type { ReactNode } from "react";

/** `pen` is for what waits on a person or is under way, and `neutral` for what is unknown or over. */
export type Tone = "neutral" | "pen" | "good" | "warn" | "bad";

/** A state. */
export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** A kind or a label, which says nothing about health. */
export function Tag({ children }: { children: ReactNode }): ReactNode {
  return <span className="tag">{children}</span>;
}
