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
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
