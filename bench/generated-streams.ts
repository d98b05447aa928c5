// Streams whose truth is known, for the backtest's benchmark and its tests.
import { randomNormal } from "d3-random";
import type { Stream } from "@/lib/core/backtest/stream";
import type { Metric } from "@/lib/core/metrics/performance";
import { type Random, seededRandom } from "@/lib/core/random";

const INPUTS = 4;
const DAY = 86_400_000;
const MONDAY = Date.UTC(2024, 0, 1);

/** Gives a row's label, and may move its inputs `x`. `progress` runs from 0 to 1 along the stream. */
type Rule = (row: { x: number[]; progress: number; normal: Random; random: Random }) => number;

function generate(rows: number, seed: number, metric: Metric, rule: Rule, classes = ["0", "1"]): Stream {
  const random = seededRandom(seed * 7919);
  const normal = randomNormal.source(random)();
  const inputs = Array.from({ length: rows }, () => Array.from({ length: INPUTS }, normal));
  const labels = Float64Array.from(inputs, (x, row) => rule({ x, progress: row / rows, normal, random }));
  const columns = inputs[0].map((_, i) => ({
    kind: "numeric" as const,
    name: `x${i}`,
    values: Float64Array.from(inputs, (x) => x[i]),
  }));
  const positive = classes.length === 2 ? 1 : null;
  const target: Stream["target"] =
    metric === "mae" ? { task: "regression" } : { task: "classification", classes, positive };
  return { features: { rows, columns }, label: "y", labels, target, metric, times: null };
}

/** The boundary between the classes turns, while no input drifts. */
function turning(rows: number, seed: number, angleAt: (progress: number) => number): Stream {
  return generate(rows, seed, "accuracy", ({ x, progress, normal }) => {
    const angle = angleAt(progress);
    return Number(Math.cos(angle) * x[0] + Math.sin(angle) * x[1] + 0.5 * x[2] + 0.3 * normal() > 0);
  });
}

export function suddenChanges(rows: number, seed: number): Stream {
  return turning(rows, seed, (progress) => 1.2 * [0.35, 0.58, 0.81].filter((at) => progress >= at).length);
}

export function gradualChange(rows: number, seed: number): Stream {
  return turning(rows, seed, (progress) => 2.5 * progress);
}

/** Two rules take turns. */
export function recurringChange(rows: number, seed: number): Stream {
  return turning(rows, seed, (progress) => Math.floor(progress / 0.21) % 2);
}

/** For 3% of the stream the rule is another, and then it is as before. */
export function badStretch(rows: number, seed: number): Stream {
  return turning(rows, seed, (progress) => 1.5 * Number(progress >= 0.5 && progress < 0.53));
}

/** Two inputs move by a standard deviation, and the rule stays. */
export function shiftingInputs(rows: number, seed: number): Stream {
  return generate(rows, seed, "accuracy", ({ x, progress, normal }) => {
    x[1] += progress;
    x[3] -= progress;
    return Number(x[0] + 0.5 * x[2] + 0.3 * normal() > 0);
  });
}

/** From halfway, a fifth of the labels are flipped. No model can mend that. */
export function noisyLabels(rows: number, seed: number): Stream {
  return generate(rows, seed, "accuracy", ({ x, progress, normal, random }) => {
    const flipped = progress >= 0.5 && random() < 0.2;
    return Number(x[0] + 0.5 * x[2] + 0.3 * normal() > 0 !== flipped);
  });
}

/** Nothing changes, and so little can be learnt that large trees fit mostly noise. */
export function weakSignal(rows: number, seed: number): Stream {
  return generate(rows, seed, "auc", ({ x, normal }) => Number(x[0] + 0.5 * x[1] + 1.5 * normal() > 1.5));
}

/** The label is a coin's toss until a third of the way, when it begins to follow an input that also moves. */
export function emergingSignal(rows: number, seed: number): Stream {
  return generate(rows, seed, "auc", ({ x, progress, normal }) => {
    const begun = Number(progress >= 1 / 3);
    x[3] += begun;
    return Number(begun * x[0] + normal() > 0);
  });
}

/** Steady from week to week. At weekends the inputs shift, the rule differs and the noise doubles. */
export function weeklyCycle(days: number, rowsPerDay: number, seed: number): Stream {
  const stream = generate(days * rowsPerDay, seed, "mae", ({ x, progress, normal }) => {
    const weekend = Number(Math.floor(progress * days + 1e-9) % 7 >= 5);
    x[0] += 1.5 * weekend;
    return 3 * x[0] + x[1] * x[2] + weekend + (1 + weekend) * normal();
  });
  return { ...stream, times: stream.labels.map((_, row) => MONDAY + (row * DAY) / rowsPerDay) };
}

/** Steady, with about 0.3% positives. */
export function rarePositives(rows: number, seed: number): Stream {
  return generate(rows, seed, "average_precision", ({ x, random }) =>
    Number(random() < 1 / (1 + Math.exp(9.6 - 2.6 * x[0] - 1.3 * x[1]))),
  );
}

/** Halfway, a class of 2% loses the input that marked it, so the model stops predicting it. */
export function vanishingClass(rows: number, seed: number): Stream {
  const rule: Rule = ({ x, progress, normal, random }) => {
    if (random() >= 0.02) return Number(x[0] + 0.7 * normal() > 0);
    if (progress < 0.5) x[3] += 6;
    return 2;
  };
  return generate(rows, seed, "accuracy", rule, ["a", "b", "small"]);
}
