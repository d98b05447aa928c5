import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { driftpen } from "@/tests/support/cli";
import { testEnvironment } from "@/tests/support/context";
import { deliveryModel } from "@/tests/support/rows";
import { testServer } from "@/tests/support/server";
import { testBotApi } from "@/tests/support/telegram";

test("the doctor finds nothing wrong with an empty host", async () => {
  expect(await driftpen(["doctor"], testEnvironment())).toMatchObject({ status: 0, stderr: "" });
});

test("the doctor names a lost file, an unpaired bot and a trainer that cannot run", async () => {
  const env = testEnvironment();
  await deliveryModel((await testServer(env)).api);
  const folder = join(env.DRIFTPEN_DATA_DIR, "models/1");
  rmSync(join(folder, readdirSync(folder)[0]));
  const { DRIFTPEN_CONFIG } = testEnvironment({
    telegram: (await testBotApi()).settings,
    trainers: { sound: { command: [process.execPath] }, lost: { command: ["./train.sh"] } },
  });

  const { status, stdout } = await driftpen(["doctor", "--json"], { ...env, DRIFTPEN_CONFIG });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).checks.filter(({ ok }) => !ok)).toMatchObject([
    { subject: "data folder", detail: expect.stringContaining("lost 1 file") },
    { subject: "Telegram", detail: expect.stringContaining("nobody is paired") },
    { subject: "trainer lost", detail: expect.stringContaining("./train.sh") },
  ]);
});

test("a wrong config names its key", async () => {
  const { status, stderr } = await driftpen(
    ["doctor"],
    testEnvironment({ trainers: { nightly: { command: "train" } } }),
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining("trainers.nightly.command")]);
});

test("every command's help has an example", async () => {
  const listed = (await driftpen(["--help"])).stdout.split("Commands:")[1];
  const commands = [...listed.matchAll(/^ {2}([a-z-]+)/gm)].map(([, name]) => name).filter((name) => name !== "help");
  expect(commands).toContain("doctor");
  for (const name of commands) expect((await driftpen([name, "--help"])).stdout, name).toMatch(/^Examples?:/m);
});
