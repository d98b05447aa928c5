import { readFileSync } from "node:fs";
import { totalmem } from "node:os";
import { DriftpenError } from "@/lib/core/errors";

export const MIB = 2 ** 20;
const LEAST_MB = 512;
/** Node sets this much aside for compiled code at its start. It is hardly used, but counts against `ulimit -d`. */
const CODE_RANGE = 512 * MIB;

/** As DuckDB, C++, V8 and the system each say it. */
const NO_MEMORY = /out of memory|bad_alloc|allocation fail|(failed to|cannot|could not) allocate|\bENOMEM\b/i;

export function tellsOfNoMemory(text: string): boolean {
  return NO_MEMORY.test(text);
}

export function notEnoughMemory(cause: unknown): DriftpenError {
  const message =
    "This needs more memory than Driftpen has, so it was not done. Use fewer rows or columns, or give Driftpen more memory.";
  return new DriftpenError("too_large", message, { cause });
}

/** The bytes that a process and its children may use together: what the host states, or the container or machine has. */
export function sharedMemory(): number {
  const stated = Number(process.env.DRIFTPEN_MEMORY_MB || Number.POSITIVE_INFINITY);
  if (!(stated >= LEAST_MB)) {
    throw new DriftpenError("invalid_input", `DRIFTPEN_MEMORY_MB must be a number, and at least ${LEAST_MB}.`);
  }
  return Math.min(stated * MIB, totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** The bytes that this process may use, which `ulimit -d` can make fewer. */
export function ownMemory(): number {
  const cap = /^Max data size\s+(\d+)/m.exec(readAbout(process.pid, "limits"))?.[1];
  return Math.min(sharedMemory(), Number(cap ?? Number.POSITIVE_INFINITY) - CODE_RANGE);
}

/** For a process that is yet to load DuckDB, whose allocator otherwise keeps freed ranges that count against `ulimit -d`. */
export function allocatorVariables(): Record<string, string> {
  return ownMemory() < sharedMemory() ? { DUCKDB_JE_MALLOC_CONF: "retain:false" } : {};
}

/** The bytes that a process holds and that the system cannot take back. Only Linux tells, and elsewhere it is 0. */
export function memoryHeldBy(pid: number | undefined): number {
  return bytesOf(pid, "RssAnon");
}

/** The bytes of data that count against `ulimit -d`, used or not. For wide tables they are three times those held. */
export function memoryReservedBy(pid: number | undefined): number {
  return Math.max(0, bytesOf(pid, "VmData") - CODE_RANGE);
}

function bytesOf(pid: number | undefined, field: string): number {
  return 1024 * Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readAbout(pid, "status"))?.[1] ?? 0);
}

function readAbout(pid: number | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}
