import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "@hono/node-server";
import { expect, onTestFinished, test } from "vitest";
import { createApi } from "@/lib/surfaces/http/api";
import { listRoutes } from "@/lib/surfaces/http/routes";
import { startWorker } from "@/lib/surfaces/worker/loop";
import { CLI, driftpen } from "@/tests/support/cli";
import { testContext, testEnvironment } from "@/tests/support/context";
import { serverProcess } from "@/tests/support/server";

/** Runs the watchdog against a receiver that refuses the first message. Gives what the receiver has accepted. */
async function watchdog(url: string) {
  const heard = [];
  let calls = 0;
  const receiver = createServer(async (request, response) => {
    const { event, lines } = await json(request);
    if (calls++ > 0) heard.push(event === "server.down" ? lines[0] : event);
    response.writeHead(calls > 1 ? 200 : 503).end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const hook = { url: `http://127.0.0.1:${receiver.address().port}`, secret: "a-secret-of-some-length" };
  const env = { DRIFTPEN_CONFIG: testEnvironment({ webhooks: { hook } }).DRIFTPEN_CONFIG };
  const child = spawn(process.execPath, [CLI, "watchdog", url, "--every", "0.05"], { env });
  onTestFinished(() => {
    child.kill();
    receiver.close();
  });
  await once(child.stdout, "data");
  return async (...expected) => {
    await expect.poll(() => heard, { timeout: 30_000 }).toEqual(expected);
    await sleep(300);
    expect(heard).toEqual(expected);
  };
}

test("the watchdog reports a killed server and its recovery, once each", async () => {
  const env = testEnvironment();
  const { api, kill } = await serverProcess(env);
  const expectHeard = await watchdog(api.url);
  await expectHeard();
  await kill();
  await expectHeard("The server does not answer.");
  await serverProcess(env, ["--port", new URL(api.url).port]);
  await expectHeard("The server does not answer.", "server.recovered");
});

test("the watchdog reports, once, a server whose worker has stopped", async () => {
  const { ctx } = await testContext();
  const worker = startWorker(ctx);
  const server = serve({
    fetch: createApi(ctx, listRoutes(worker)).fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const expectHeard = await watchdog(`http://127.0.0.1:${server.address().port}`);
  await worker.stop();
  await expectHeard("The worker has stopped taking jobs.");
});

test("a watchdog with nobody to tell does not start", async () => {
  const { status, stderr } = await driftpen(["watchdog", "http://127.0.0.1:9"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("--telegram-chat")]);
});
