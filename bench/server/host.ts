// A real `driftpen serve` for a benchmark to call. It runs from dist/, so build first.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type Api, apiAt } from "./api";

export interface Process {
  /** Resident memory in MB. */
  memory(): number;
  stop(): Promise<unknown>;
}

export interface Host extends Process {
  api: Api;
  url: string;
  /** What the server has used since it started. */
  cpuSeconds(): Promise<number>;
}

export const TOKEN = randomUUID();

export async function startHost(dataDir: string, args: string[] = []): Promise<Host> {
  const { printed, ...server } = await start(dataDir, ["serve", "--port", "0", ...args]);
  const url = /listening on (\S+)/.exec(printed)?.[1] ?? "";
  const api = apiAt(url, TOKEN);
  const cpuSeconds = async (): Promise<number> =>
    Number(/^process_cpu_seconds_total (\S+)/m.exec(await api.succeed("GET", "/api/metrics"))?.[1]);
  return { ...server, api, url, cpuSeconds };
}

export function startExtraWorker(dataDir: string): Promise<Process> {
  return start(dataDir, ["worker"]);
}

async function start(dataDir: string, args: string[]): Promise<Process & { printed: string }> {
  const env = { ...process.env, DRIFTPEN_TOKEN: TOKEN, DRIFTPEN_DATA_DIR: dataDir, DRIFTPEN_LOG_LEVEL: "warn" };
  const child = spawn(process.execPath, ["dist/cli.js", ...args], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const [printed] = await Promise.race([once(child.stdout, "data"), exited]);
  if (child.exitCode !== null) throw new Error(`driftpen ${args[0]} did not start.`);
  return {
    printed: String(printed),
    memory: () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])) / 1024,
    stop() {
      child.kill();
      return exited;
    },
  };
}
