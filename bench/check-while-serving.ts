// How promptly the server answers other requests while it takes a reference and a batch of a million rows, and checks.
// Usage: npm run build:cli && npx tsx bench/check-while-serving.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openAsBlob } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { quantile } from "d3-array";
import { withScratch } from "@/lib/platform/tables/scratch";
import { generatePair } from "./checks/generate";

const TOKEN = crypto.randomUUID();
const [reference, batch] = await generatePair(1_000_000, 20, "csv");

await withScratch(async (scratch) => {
  const env = { ...process.env, DRIFTPEN_TOKEN: TOKEN, DRIFTPEN_DATA_DIR: scratch() };
  const server = spawn(process.execPath, ["dist/cli.js", "serve", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const url = await new Promise<string>((resolve) => {
    server.stdout.on("data", (chunk) => {
      const address = /listening on (\S+)/.exec(chunk)?.[1];
      if (address) resolve(address);
    });
  });

  async function call(method: string, path: string, body?: Blob | string): Promise<void> {
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      "content-type": body instanceof Blob ? "text/csv" : "application/json",
    };
    const response = await fetch(url + path, { method, headers, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
  }

  async function during(name: string, work: () => Promise<void>): Promise<void> {
    const [start, waits] = [performance.now(), [] as number[]];
    let isDone = false;
    const poll = async (): Promise<void> => {
      for (; !isDone; await setTimeout(20)) {
        const asked = performance.now();
        await call("GET", "/api/approvals?status=pending");
        waits.push(performance.now() - asked);
      }
    };
    await Promise.all([poll(), work().finally(() => (isDone = true))]);
    const [median, longest] = [0.5, 1].map((share) => quantile(waits, share)?.toFixed(0));
    console.log(
      `${name}: ${((performance.now() - start) / 1000).toFixed(1)} s; other requests ${median} ms, at most ${longest} ms`,
    );
  }

  try {
    await call("POST", "/api/models", JSON.stringify({ name: "big", task: "regression", columns: {} }));
    await during("idle", () => setTimeout(500));
    await during("reference", async () => call("PUT", "/api/models/big/reference", await openAsBlob(reference)));
    await during("batch", async () => call("POST", "/api/models/big/batches", await openAsBlob(batch)));
    await during("check", () => call("POST", "/api/models/big/checks"));
  } finally {
    server.kill();
    await once(server, "exit");
  }
});
