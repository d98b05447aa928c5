"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { Notice } from "@/components/ui/Notice";

const EVERY_MS = 20_000;

/** Keeps an open page current, and says so when it cannot: an old page must not pass for a calm one. */
export function KeepFresh(): ReactNode {
  const router = useRouter();
  const [trouble, setTrouble] = useState<string | null>(null);

  useEffect(() => {
    async function refresh(): Promise<void> {
      if (document.hidden) return;
      // Asked first, because a refresh that fails replaces the page with the browser's own error.
      const health = await fetch("/api/health").catch(() => null);
      if (!health) return setTrouble("Driftpen does not answer.");
      setTrouble(health.ok ? null : "Driftpen's database or worker is not well.");
      if (health.ok) router.refresh();
    }
    const timer = setInterval(refresh, EVERY_MS);
    document.addEventListener("visibilitychange", refresh);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", refresh);
    };
  }, [router]);

  return (
    trouble && (
      <Notice tone="bad" title={trouble}>
        This page may be out of date. It will catch up by itself.
      </Notice>
    )
  );
}
