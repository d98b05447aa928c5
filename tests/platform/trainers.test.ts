import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { callHook } from "@/lib/platform/trainers/call-hook";
import { readLogTail, trimLog } from "@/lib/platform/trainers/log";
import { runCommand } from "@/lib/platform/trainers/run-command";
import { DeployHook, Trainer } from "@/lib/platform/trainers/settings";
import { temporaryFolder } from "@/tests/support/folders";
import { allEnded, isRunning } from "@/tests/support/processes";

function start(command, settings = {}, env = {}) {
  const folder = temporaryFolder();
  const stop = new AbortController();
  const call = { title: "It", input: { n: 1 }, log: join(folder, "log"), signal: stop.signal };
  const server = { ...process.env, ...env, DRIFTPEN_CONFIG: join(folder, "config.yaml") };
  const done = runCommand(server, Trainer.parse({ command, ...settings }), call);
  return { done, stop, folder, output: () => readLogTail(call.log) };
}

test("a command gets its input and its arguments as written, in the config's folder", async () => {
  const { done, output, folder } = start(["sh", "-c", 'cat; echo "$1"; pwd', "sh", "$HOME; true"]);
  await done;
  expect(await output()).toBe(`{"n":1}\n$HOME; true\n${folder}\n`);
});

test("a command sees only harmless variables, and those that its config gives it", async () => {
  const secrets = { DRIFTPEN_TOKEN: "secret", OPENAI_API_KEY: "secret", PGPASSWORD: "secret", BUCKET: "models" };
  const { done, output } = start(["env"], { env: { EPOCHS: 3 }, pass_env: ["BUCKET"] }, secrets);
  await done;
  expect((await output()).split("\n")).toEqual(expect.arrayContaining(["EPOCHS=3", "BUCKET=models"]));
  expect(await output()).not.toMatch(/secret|DRIFTPEN|NODE_CHANNEL/);
  expect(Trainer.safeParse({ command: ["env"], pass_env: ["DRIFTPEN_TOKEN"] }).success).toBe(false);
});

test("a failure quotes no value that the command was given", async () => {
  const settings = { env: { KEY: "key-of-the-bucket" }, pass_env: ["PGPASSWORD"] };
  const { done } = start(["sh", "-c", 'echo "denied: $KEY $PGPASSWORD"; exit 1'], settings, {
    PGPASSWORD: "open sesame",
  });
  await expect(done).rejects.toThrow("Its last output: denied: $KEY $PGPASSWORD");
});

test.each([
  [["sh", "-c", "echo out of memory >&2; exit 3"], {}, "It exited with status 3. Its last output: out of memory"],
  [["sh", "-c", "kill -KILL $$"], {}, "It was killed by SIGKILL."],
  [["./no-such-program"], {}, "It could not be started: spawn ./no-such-program ENOENT."],
  [["true"], { cwd: "no-such-folder" }, "Check that its cwd exists"],
  [["sleep", "60"], { timeout_seconds: 0.2 }, "It timed out after 0.2 seconds."],
])("the failure of %j names its cause", (command, settings, message) =>
  expect(start(command, settings).done).rejects.toThrow(message),
);

test("stopping a command ends its children, even those that ignore SIGTERM", async () => {
  const { done, stop, output } = start(["sh", "-c", 'trap "" TERM; sleep 60 & echo $!; wait']);
  const child = Number(await vi.waitUntil(output, { timeout: 20_000 }));
  stop.abort(new Error("Enough."));
  await expect(done).rejects.toThrow("Enough.");
  await allEnded([child]);
});

test("a trainer leaves nothing in the background, but a deploy hook may", async () => {
  const command = ["sh", "-c", "sleep 60 & echo $!"];
  const trainer = start(command);
  await trainer.done;
  const straggler = Number(await trainer.output());
  await allEnded([straggler]);

  const log = join(temporaryFolder(), "log");
  await callHook(process.env, DeployHook.parse({ command }), {
    title: "It",
    input: {} as never,
    log,
    signal: trainer.stop.signal,
  });
  const server = Number(await readLogTail(log));
  expect(isRunning(server)).toBe(true);
  process.kill(server);
});

test("a log shows as a terminal would leave it, and cannot fill the disk", async () => {
  const log = join(temporaryFolder(), "log");
  writeFileSync(log, `${"x\n".repeat(17 * 2 ** 20)}10%\r\u001b[32m100%\u001b[0m\r\ndone\n`);
  await trimLog(log);
  expect(readFileSync(log).length).toBeLessThan(70_000);
  expect(await readLogTail(log)).toMatch(/x\n100%\ndone\n$/);
});

test.each([
  [204, undefined],
  [302, "internal"],
  [400, "internal"],
  [503, "unavailable"],
])("a hook's address gets the idempotency key, and status %i gives the error %s", async (status, code) => {
  const keys: unknown[] = [];
  const server = createServer((request, response) => {
    keys.push(request.headers["idempotency-key"]);
    response.writeHead(status, { location: "/sign-in" }).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");

  const hook = DeployHook.parse({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret` });
  const call = { title: "It", input: { idempotency_key: "k" } as never, log: "", signal: new AbortController().signal };
  const error = await callHook(process.env, hook, call).catch((thrown) => thrown);
  expect([error?.code, keys]).toEqual([code, ["k"]]);
  expect(String(error)).not.toContain("secret");
});

test("a silent address times out, even after a garbage collection", { timeout: 10_000 }, async () => {
  setFlagsFromString("--expose-gc");
  const server = createServer(() => runInNewContext("gc()"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const hook = DeployHook.parse({ url: `http://127.0.0.1:${server.address().port}`, timeout_seconds: 0.5 });
  const call = { title: "It", input: { idempotency_key: "k" }, log: "", signal: new AbortController().signal };
  await expect(callHook(process.env, hook, call)).rejects.toThrow("timed out");
});
