import type { ReactNode } from "react";
import { formatAge, formatTime } from "./format";

/** "3 hours ago", or with `exact`, "4 Jan 2027, 10:46". Exact times are in UTC, as in the API. */
export function Time({ at, exact }: { at: string; exact?: boolean }): ReactNode {
  return (
    <time dateTime={at} title={`${formatTime(at)} UTC`} suppressHydrationWarning>
      {exact ? formatTime(at) : formatAge(at, Date.now())}
    </time>
  );
}
