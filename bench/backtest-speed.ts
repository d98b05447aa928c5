// npx tsx bench/backtest-speed.ts DATA: the whole backtest command on electricity, beside scikit-learn's 40 retrains.
// PYTHON names an interpreter that has scikit-learn and pandas.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { SOURCES } from "./streams";

const { path, label, options } = SOURCES.electricity;
const file = join(process.argv[2], path);
const [ignored] = options.ignore;

const start = performance.now();
execFileSync(process.execPath, [
  join(import.meta.dirname, "../dist/cli.js"),
  "backtest",
  file,
  "--label",
  label,
  "--ignore",
  ignored,
]);
const ours = (performance.now() - start) / 1000;
const script = join(import.meta.dirname, "backtest-speed.py");
const theirs = Number(execFileSync(process.env.PYTHON ?? "python3", [script, file, label, ignored]));
console.log(`backtest ${ours.toFixed(1)} s, scikit-learn ${theirs.toFixed(1)} s, ratio ${(ours / theirs).toFixed(2)}`);
