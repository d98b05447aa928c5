// The built-in learner's time beside scikit-learn's HistGradientBoosting, on one thread each.
// Usage: PYTHON=python-with-scikit-learn npx tsx bench/learner-speed.ts
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Frame } from "@/lib/core/frame";
import { FULL_EFFORT, fit } from "@/lib/core/learner/fit";
import { seededRandom } from "@/lib/core/random";
import type { Labels, Target } from "@/lib/core/target";
import { BINARY, REGRESSION, series } from "./generated-rows";

const ROWS = 100_000;
const FEATURES = 20;

const random = seededRandom(1);
const x = Array.from({ length: FEATURES }, () => series(random, ROWS));
const frame: Frame = { rows: ROWS, columns: x.map((values, i) => ({ kind: "numeric", name: `x${i}`, values })) };
const signal = series(random, ROWS).map((noise, i) => x[0][i] * x[1][i] + Math.sin(2 * x[2][i]) + x[3][i] + noise / 2);

const TASKS: [string, Target, Labels][] = [
  ["regression", REGRESSION, signal],
  ["two classes", BINARY, signal.map((value) => Number(value > 0))],
  [
    "three classes",
    { task: "classification", classes: ["low", "middle", "high"], positive: null },
    signal.map((value) => Number(value > -1) + Number(value > 1)),
  ],
];

console.table(
  TASKS.map(([task, target, labels]) => {
    const start = performance.now();
    fit(frame, labels, target);
    const ours = (performance.now() - start) / 1000;
    const script = fileURLToPath(new URL("learner-speed.py", import.meta.url));
    const theirs = Number(
      execFileSync(process.env.PYTHON ?? "python3", [script, target.task, `${ROWS}`, `${FULL_EFFORT.rounds}`], {
        input: Buffer.concat([...x, labels].map((column) => Buffer.from(column.buffer))),
        env: { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" },
      }),
    );
    return { task, driftpen_s: ours.toFixed(2), scikit_learn_s: theirs.toFixed(2), ratio: (ours / theirs).toFixed(2) };
  }),
);
