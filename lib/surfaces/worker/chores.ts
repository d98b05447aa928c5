import type { Context } from "@/lib/platform/context";

/** Recurring work. Each is one job that never completes, so one process at a time does it, under a lease. */
export interface Chore {
  /** The pause after each round. A round is also done at every start, and missed ones are not made up. */
  every: number;
  /** If it throws, that is one incident, which the next good round clears. */
  run(ctx: Context, stopping: AbortSignal): Promise<void>;
  /** Whether this host's config calls for it at all. */
  when?(ctx: Context): boolean;
}

export const CHORES: Record<string, Chore> = {};
