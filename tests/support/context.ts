import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openContext } from "@/lib/platform/open-context";
import { temporaryFolder } from "./folders";

export const TOKEN = "a-token-for-tests-only";

/** The environment of a Driftpen with an empty data folder of its own, and this config. */
export function testEnvironment(config = {}) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  return {
    DRIFTPEN_DATA_DIR: join(folder, "data"),
    DRIFTPEN_CONFIG: join(folder, "config.json"),
    DRIFTPEN_TOKEN: TOKEN,
    DRIFTPEN_LOG_LEVEL: "silent",
  };
}

/** A context on a real database file. `advance` moves its clock forward. */
export async function testContext(env = testEnvironment()) {
  let offset = 0;
  const { ctx, close } = await openContext(env, () => new Date(Date.now() + offset));
  onTestFinished(close);
  const advance = (milliseconds: number) => {
    offset += milliseconds;
  };
  return { ctx, advance };
}
