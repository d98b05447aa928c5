import { spawnSync } from "node:child_process";
import { vi } from "vitest";

/** A process that has ended, but that nobody has reaped, is not running. */
export function isRunning(pid: number) {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}

export function allEnded(pids: number[]) {
  return vi.waitUntil(() => !pids.some(isRunning), { timeout: 30_000 });
}
