"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

export interface Tab {
  href: string;
  label: ReactNode;
}

interface Props {
  label: string;
  tabs: Tab[];
  /** The current tab's href, where the path alone does not tell. */
  current?: string;
  className?: string;
}

/** On a phone the header's tabs scroll sideways, and the current one could be out of sight. */
function reveal(tab: HTMLElement | null): void {
  const overhang = (tab?.getBoundingClientRect().right ?? 0) - 0.8 * innerWidth;
  if (overhang > 0) tab?.parentElement?.scrollBy(overhang, 0);
}

/** Links, so that each tab has an address to share. The current one is the deepest that holds the page. */
export function Tabs({ label, tabs, current, className = "tabs" }: Props): ReactNode {
  const path = `${usePathname()}/`;
  const holding = tabs.filter(({ href }) => (href === "/" ? path === "//" : path.startsWith(`${href}/`)));
  const active = current ?? holding.toSorted((a, b) => b.href.length - a.href.length)[0]?.href;
  return (
    <nav className={className} aria-label={label}>
      {tabs.map(({ href, label }) => (
        <Link key={href} href={href} {...(href === active && { "aria-current": "page", ref: reveal })}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
