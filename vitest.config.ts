import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["tests/**/*.test.{ts,tsx}"],
    exclude: ["tests/services/**"],
    globalSetup: "tests/support/build.ts",
    // LangGraph's checkpoint validation suite calls the global `describe`.
    globals: true,
    // Each test has its own data folder, and loading the modules again for each file would double the time.
    isolate: false,
    // A test often waits for the disk or for another process.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
