import type { ReactNode } from "react";

interface Props {
  title: string;
  /** What will appear here, and how to make it so. */
  children?: ReactNode;
  action?: ReactNode;
}

/** A pen that has not moved yet. */
export function EmptyState({ title, children, action }: Props): ReactNode {
  return (
    <div className="empty">
      <svg width="96" height="12" aria-hidden="true">
        <path d="M60 6H96" stroke="var(--rule-strong)" strokeDasharray="2 4" />
        <path d="M0 6H52" stroke="var(--pen)" strokeWidth="1.5" />
        <circle cx="52" cy="6" r="3" fill="var(--pen)" />
      </svg>
      <p className="empty-title">{title}</p>
      {children && <p className="lede">{children}</p>}
      {action}
    </div>
  );
}
