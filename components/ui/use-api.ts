import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import { messageOf } from "@/lib/core/errors";
import { type Client, createClient } from "@/lib/surfaces/library/client";
import { fetchWithProgress } from "./fetch-with-progress";

export interface ApiCall {
  /** Does the work, then shows the page's fresh data. Gives the work's result, or undefined if it failed. */
  run<Result>(work: (api: Client) => Promise<Result>): Promise<Result | undefined>;
  pending: boolean;
  error: string | null;
  /** While a file is on its way, the share of it that has gone. */
  sent: number | undefined;
}

/**
 * Calls the API as the person who is signed in.
 *
 *     run((api) => api("POST /api/incidents/{id}/resolve", { id }));
 */
export function useApi(): ApiCall {
  const router = useRouter();
  const [working, setWorking] = useState(false);
  const [refreshing, startRefresh] = useTransition();
  const [error, setError] = useState<string | null>(null);
  const [sent, setSent] = useState<number>();

  async function run<Result>(work: (api: Client) => Promise<Result>): Promise<Result | undefined> {
    setWorking(true);
    setError(null);
    try {
      const result = await work(createClient({ url: location.origin, send: fetchWithProgress(setSent) }));
      startRefresh(router.refresh);
      return result;
    } catch (cause) {
      setError(cause instanceof TypeError ? "Driftpen does not answer. Is the server running?" : messageOf(cause));
    } finally {
      setWorking(false);
    }
  }

  return { run, pending: working || refreshing, error, sent };
}
