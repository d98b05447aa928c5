import { type ChildProcess, fork } from "node:child_process";
import { writeFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { DriftpenError, type ErrorCode } from "@/lib/core/errors";
import {
  allocatorVariables,
  MIB,
  memoryHeldBy,
  memoryReservedBy,
  notEnoughMemory,
  ownMemory,
  sharedMemory,
  tellsOfNoMemory,
} from "@/lib/platform/memory";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";
import { sweepScratch } from "@/lib/platform/tables/scratch";

export interface Task {
  name: string;
  input: unknown;
}

/** A thrown error would lose its code on the way back, so a refusal travels as a value. */
export type Outcome = { result: unknown } | { refusal: { code: ErrorCode; message: string } } | { error: unknown };

export const RUNNER = join(PACKAGE_ROOT, "dist/compute-runner.js");

const LAST_WORDS_LENGTH = 8000;
/** After work of this size, a new start is not noticed. A million rows leave about half of it. */
const MOST_KEPT_BYTES = 800 * MIB;
const MOST_KEPT_SHARE = 0.25;
const MOST_RESERVED_SHARE = 0.3;

/** A child that runs one task at a time. A thread would share the fate of native code that aborts, or is killed for its size. */
export class ComputeProcess {
  hasEnded = false;
  private readonly child: ChildProcess;
  private lastWords = "";
  private reason?: Error;
  private waiting?: { resolve(outcome: Outcome): void; reject(error: Error): void };

  constructor() {
    // It calls no server, and reading certificates would double its start.
    const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
    this.child = fork(RUNNER, {
      env: { ...env, ...allocatorVariables() },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    // When memory runs out all the same, Linux then kills this process before the server.
    if (process.platform === "linux") writeFile(`/proc/${this.child.pid}/oom_score_adj`, "1000").catch(() => {});
    this.child.stderr?.on("data", (chunk) => {
      this.lastWords = (this.lastWords + chunk).slice(-LAST_WORDS_LENGTH);
    });
    this.child.on("message", (outcome: Outcome) => this.hasEnded || this.waiting?.resolve(outcome));
    this.child.on("error", (error) => this.end(error));
    this.child.on("close", async (status, signal) => {
      this.hasEnded = true;
      await sweepScratch();
      this.waiting?.reject(this.reason ?? this.explainDeath(signal ?? `status ${status}`));
    });
  }

  get memory(): number {
    return this.hasEnded ? 0 : memoryHeldBy(this.child.pid);
  }

  /** A process gives little of its memory back, and what one task left would count against the next. */
  get isWorthKeeping(): boolean {
    return (
      !this.hasEnded &&
      this.memory < Math.min(MOST_KEPT_BYTES, MOST_KEPT_SHARE * sharedMemory()) &&
      memoryReservedBy(this.child.pid) < MOST_RESERVED_SHARE * ownMemory()
    );
  }

  async run(task: Task): Promise<Outcome> {
    this.holdOpen("ref");
    try {
      return await new Promise((resolve, reject) => {
        this.waiting = { resolve, reject };
        // If the process dies meanwhile, its end tells why.
        this.child.send(task, () => {});
      });
    } finally {
      this.waiting = undefined;
      this.holdOpen("unref");
    }
  }

  /** A task in hand fails with `reason`, once the process can write no more. */
  end(reason?: Error): void {
    this.reason ??= reason;
    this.hasEnded = true;
    this.child.kill("SIGKILL");
  }

  /** An idle process does not keep its parent alive. */
  private holdOpen(how: "ref" | "unref"): void {
    for (const handle of [this.child, this.child.channel, this.child.stderr as Socket | null]) handle?.[how]();
  }

  private explainDeath(ending: string): Error {
    const cause = new Error(`The compute process ended with ${ending}. ${this.lastWords}`);
    // Under `ulimit -d` an allocation fails, and native code that does not look crashes without a word.
    const metCap = ending === "SIGSEGV" && ownMemory() < sharedMemory();
    if (metCap || tellsOfNoMemory(this.lastWords)) return notEnoughMemory(cause);
    const how =
      ending === "SIGKILL" ? "was killed, as happens when the machine runs out of memory" : `ended with ${ending}`;
    return new DriftpenError("unavailable", `The process that was doing this ${how}. Try again.`, { cause });
  }
}
