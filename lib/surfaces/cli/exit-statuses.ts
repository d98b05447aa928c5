import type { CheckStatus } from "@/lib/core/checks/report";

/** An error's status is 2. */
export const EXIT_STATUSES: Record<CheckStatus, number> = { stable: 0, drifted: 1, broken: 1, insufficient_data: 3 };
