import type { CheckStatus } from "@/lib/core/checks/report";

export const STATUS_COLORS: Record<CheckStatus, string> = {
  stable: "var(--pen)",
  drifted: "var(--warn-mark)",
  broken: "var(--bad)",
  insufficient_data: "var(--rule-strong)",
};

/** A short history is drawn at the pitch of a longer one, with blank paper after it. */
export function slotsFor(windows: number): number {
  return Math.max(windows, 12);
}
