import { rm } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    cli: "lib/surfaces/cli/main.ts",
    "compute-thread": "lib/platform/compute/thread.ts",
    leash: "lib/platform/trainers/leash.ts",
  },
  outdir: "dist",
  bundle: true,
  // Each command is a chunk of its own, so `driftpen check` never loads the server.
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
});
await build({
  entryPoints: { report: "components/styles/all.css" },
  outdir: "dist",
  bundle: true,
  minify: true,
  loader: { ".woff2": "dataurl" },
  logLevel: "warning",
});
