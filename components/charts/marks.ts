import type { CheckStatus } from "@/lib/core/checks/report";

export const STATUS_COLORS: Record<CheckStatus, string> = {
  stable: "var(--pen)",
  drifted: "var(--warn-mark)",
  broken: "var(--bad)",
  insufficient_data: "var(--rule-strong)",
};

/** There is always blank paper after the last window, and a short history is drawn at the pitch of a longer one. */
export function slotsFor(windows: number): number {
  return Math.max(windows + 1, 12);
}
