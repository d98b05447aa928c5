import type { Context } from "@/lib/platform/context";

/** Next bundles its own copies of our modules, so the server's one context reaches the pages through a global. */
export const globals = globalThis as { driftpenContext?: Context };
