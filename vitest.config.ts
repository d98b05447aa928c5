import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["tests/**/*.test.{ts,tsx}"],
    exclude: ["tests/services/**"],
    globalSetup: "tests/support/build.ts",
    // LangGraph's checkpoint validation suite calls the global `describe`.
    globals: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
