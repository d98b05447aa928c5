import type { Approval } from "./queries";

/** "2026-03-04 09:30 UTC". */
export function minuteOf(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}

/** Who closed an approval and when, as a sentence. */
export function describeClosing({ status, decided_by, decided_at, channel, note }: Approval): string {
  const at = minuteOf(decided_at ?? "");
  if (status === "approved" || status === "rejected") {
    return `This was ${status} by ${decided_by} (${channel}) at ${at}.${note ? ` Note: ${note}` : ""}`;
  }
  return `This ${status === "expired" ? status : `was ${status}`} at ${at}. ${note ?? ""}`.trim();
}
