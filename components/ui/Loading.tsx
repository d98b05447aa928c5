import type { ReactNode } from "react";

export function Loading(): ReactNode {
  return (
    <div className="stack" role="status">
      <span className="visually-hidden">Loading</span>
      <div className="skeleton" />
      <div className="skeleton" />
      <div className="skeleton" />
    </div>
  );
}
