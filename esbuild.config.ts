import { existsSync } from "node:fs";
import { glob, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { ANSWERS_FILE, writeAnswers } from "./openapi.config.ts";
import manifest from "./package.json" with { type: "json" };

/** What every check or server loads. As hundreds of small files they would double the start-up time. */
const BUNDLED = [
  "@duckdb/node-api",
  "@stdlib/math-base-special-gammainc",
  "commander",
  "d3-dsv",
  "d3-random",
  "picocolors",
  "@langchain/langgraph",
  "@langchain/langgraph-checkpoint",
  "drizzle-orm",
  "execa",
  "hono",
  "prom-client",
  "yaml",
];

const ROOT = import.meta.dirname;

for await (const path of glob("dist/*", { cwd: ROOT, exclude: [ANSWERS_FILE] })) {
  await rm(join(ROOT, path), { recursive: true, force: true });
}
await build({
  absWorkingDir: ROOT,
  entryPoints: {
    cli: "lib/surfaces/cli/main.ts",
    "compare-thread": "lib/platform/tables/compare-thread.ts",
    "compute-runner": "lib/rows/runner.ts",
    "in-next": "lib/surfaces/server/in-next.ts",
    index: "lib/surfaces/library/index.ts",
    supervisor: "lib/platform/trainers/supervisor.ts",
  },
  outdir: "dist",
  bundle: true,
  // Each command is a chunk of its own, so `driftpen check` never loads the server.
  splitting: true,
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
  // The bundled CommonJS packages call `require`, which a module lacks.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  platform: "node",
  format: "esm",
  target: "node26",
  logLevel: "warning",
});
await build({
  absWorkingDir: ROOT,
  entryPoints: { report: "components/styles/all.css" },
  outdir: "dist",
  bundle: true,
  minify: true,
  loader: { ".woff2": "dataurl" },
  logLevel: "warning",
});
// It takes longer than all the rest, so the build before each run of tests keeps the last one.
if (import.meta.main || !existsSync(join(ROOT, ANSWERS_FILE))) writeAnswers(ROOT);
