"use client";

import { usePathname, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "./Button";

/** Pages through a list by its `before` parameter, and keeps the address's other parameters. */
export function Pager({ next }: { next: number | null }): ReactNode {
  const path = usePathname();
  const search = useSearchParams();
  if (next === null && !search.has("before")) return null;

  const { before, ...others } = Object.fromEntries(search);
  return (
    <nav className="pager row" aria-label="Pages">
      {before && (
        <ButtonLink size="small" href={`${path}?${new URLSearchParams(others)}`}>
          Newest
        </ButtonLink>
      )}
      {next !== null && (
        <ButtonLink size="small" href={`${path}?${new URLSearchParams({ ...others, before: String(next) })}`}>
          Older
        </ButtonLink>
      )}
    </nav>
  );
}
