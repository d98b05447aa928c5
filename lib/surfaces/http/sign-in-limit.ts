import { type Clock, MINUTE } from "@/lib/platform/clock";
import { Postponed } from "@/lib/platform/jobs/postponed";

const MOST_FAILURES = 10;
const WINDOW_MS = MINUTE;
const MOST_ADDRESSES = 10_000;

/** Slows down the guessing of tokens, by the caller's address. */
export interface SignInLimit {
  /** Counts a wrong token, and throws once there have been too many. */
  fail(address: string): void;
  /**
   * For a right token that a person chose, and that so might be guessed. While an address is over the limit it gets
   * the same refusal as for a wrong one, unless it had shown the token before.
   */
  admitGuessable(address: string): void;
}

export function createSignInLimit(clock: Clock): SignInLimit {
  const proven = new Set<string>();
  const failures = new Map<string, number>();
  let windowEnds = 0;

  function refuseIfOver(address: string): void {
    const now = clock().getTime();
    if (now >= windowEnds) {
      failures.clear();
      windowEnds = now + WINDOW_MS;
    }
    if ((failures.get(address) ?? 0) >= MOST_FAILURES || failures.size >= MOST_ADDRESSES) {
      throw new Postponed(windowEnds - now, "Too many wrong tokens came from this address. Wait a minute.");
    }
  }

  return {
    fail(address: string): void {
      refuseIfOver(address);
      failures.set(address, (failures.get(address) ?? 0) + 1);
    },
    admitGuessable(address: string): void {
      if (proven.has(address)) return;
      refuseIfOver(address);
      if (proven.size < MOST_ADDRESSES) proven.add(address);
    },
  };
}
