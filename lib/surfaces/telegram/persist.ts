import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/platform/clock";
import { Postponed } from "@/lib/platform/jobs/postponed";

const ATTEMPTS = 7;

/** Tries for about a minute, so that a passing error does not become an incident. */
export async function persist<Result>(stopping: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const pauseMs = error instanceof Postponed ? error.delayMs : SECOND * 2 ** (attempt - 1);
      if (attempt >= ATTEMPTS && !(error instanceof Postponed)) throw error;
      await sleep(pauseMs, undefined, { signal: stopping });
    }
  }
}
