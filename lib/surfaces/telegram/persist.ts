import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { SECOND } from "@/lib/platform/clock";
import { Postponed } from "@/lib/platform/jobs/postponed";

/** Tries for about a minute, so that a passing error does not become an incident. A pause that was asked for is free. */
export function persist<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return pRetry(work, {
    retries: 6,
    minTimeout: SECOND,
    signal,
    shouldConsumeRetry: ({ error }) => !(error instanceof Postponed) || sleep(error.delayMs, false, { signal }),
  });
}
