import { range } from "d3-array";
import { cutTimeline, type ReplayOptions, referenceRows, type Stream } from "@/lib/core/backtest/stream";
import { describeLeftOut } from "@/lib/core/backtest/summary";
import { nameKey, unlearnedAmong } from "@/lib/core/checks/column-kinds";
import { asCategories } from "@/lib/core/checks/frames";
import { DriftpenError } from "@/lib/core/errors";
import { type CategoricalColumn, type Column, type Frame, type NumericColumn, takeRows } from "@/lib/core/frame";
import { taskOf } from "@/lib/core/metrics/catalogue";
import { defaultMetric } from "@/lib/core/metrics/labels";
import type { Metric } from "@/lib/core/metrics/performance";
import { chooseClasses, encodeClasses, withClassesOf } from "@/lib/core/models/classes";
import type { Labels, Predictions, Target } from "@/lib/core/target";
import { isMissingNumber } from "@/lib/platform/tables/cells/missing";
import { readFrame } from "@/lib/platform/tables/frames";
import type { ReadOptions } from "@/lib/platform/tables/options";
import { loggedPredictions } from "./read-rows";
import { requireMeasurable, requireSuitableLabels } from "./study-reference";
import { fillWeights, isWeight, notAWeight } from "./weights";

export interface StreamSource {
  path: string;
  label: string;
  metric?: Metric;
  positiveClass?: string;
  /** Columns that hold the user's own model's output. */
  prediction?: string;
  score?: string;
  weight?: string;
  options?: ReadOptions;
}

/** With no metric named, a label of whole numbers with at most this many values is a class. */
const MOST_NUMERIC_CLASSES = 10;

/** Reads a table as a stream. Its features are its numeric and categorical columns. */
export async function readStream(source: StreamSource, schedule: ReplayOptions): Promise<Stream> {
  const { path, options = {} } = source;
  const types = source.weight ? { ...options.types, [source.weight]: "numeric" as const } : options.types;
  const { frame: unsorted, schema } = await readFrame({ path, options: { ...options, types } });
  if (source.weight) await requireWeights(source, columnNamed(unsorted, source.weight));
  const frame = options.time ? inTimeOrder(unsorted, options.time) : unsorted;
  const label = columnNamed(frame, source.label);
  const [prediction, score, weight] = [source.prediction, source.score, source.weight].map((name) =>
    name ? columnNamed(frame, name) : undefined,
  );
  const inputs = schema.filter(({ name }) => ![label, prediction, score, weight].some((role) => role?.name === name));
  const isFeature = ({ name }: Column): boolean =>
    inputs.some((entry) => entry.name === name && (entry.type === "numeric" || entry.type === "categorical"));
  const time = options.time ? columnNamed(frame, options.time) : null;
  const columns = frame.columns.filter((column) => isFeature(column) && column !== time);
  const unlearned = unlearnedAmong(inputs);
  if (columns.length === 0) {
    const message = `The table has no numeric or categorical column to learn from. ${describeLeftOut({ left_out: unlearned })}`;
    throw new DriftpenError("invalid_input", message.trim());
  }

  const first = referenceRows(frame.rows, schedule);
  const { target, labels } = readLabels(label, first, source);
  const metric = source.metric ?? defaultMetric(target, labels.subarray(0, first), !prediction || !!score);
  requireSuitableLabels(metric, labels);
  const { reference, windows } = cutTimeline(frame.rows, schedule);
  const weights = weight?.kind === "numeric" ? fillWeights(weight.values, [reference, ...windows]) : undefined;
  const isDated = time?.kind === "numeric" && schema.some(({ name, type }) => name === time.name && type === "time");
  return {
    features: { rows: frame.rows, columns },
    label: label.name,
    labels,
    target,
    metric,
    times: isDated ? time.values : null,
    weights,
    unlearned,
    logged: prediction || score ? { ...readLogged(target, metric, prediction, score), weights } : undefined,
  };
}

async function requireWeights({ path, options = {} }: StreamSource, column: Column): Promise<void> {
  const { name, values } = column as NumericColumn;
  if (values.every(isWeight)) return;
  // As numbers, a word cannot be told from a blank.
  const { frame } = await readFrame({ path, options: { ...options, text: [name] } });
  const { codes, levels } = columnNamed(frame, name) as CategoricalColumn;
  const isBlank = (code: number): boolean => code < 0 || isMissingNumber(levels[code], options.missing ?? []);
  const row = codes.findIndex((code, index) => !isWeight(values[index]) && !isBlank(code));
  if (row >= 0) throw notAWeight(name, levels[codes[row]]);
}

function readLogged(target: Target, metric: Metric, prediction?: Column, score?: Column): Predictions {
  const refuse = (column: Column | undefined, lack: string): never => {
    throw new DriftpenError("invalid_input", `\`${column?.name}\` ${lack}.`);
  };
  const isRegression = target.task === "regression";
  const isShare = (value: number): boolean => isRegression || !(value < 0 || value > 1);
  if (score && !(score.kind === "numeric" && score.values.every(isShare)))
    refuse(score, "must hold probabilities, from 0 to 1");
  if (isRegression && prediction?.kind === "categorical") refuse(prediction, "must hold numbers, as the label does");
  const scores = score?.kind === "numeric" ? score.values : null;
  requireMeasurable(metric, target, { score: score?.name });

  const blank: Column = { kind: "numeric", name: "", values: new Float64Array(scores?.length ?? 0).fill(Number.NaN) };
  const given = prediction ?? blank;
  const column = given.kind === "numeric" && !isRegression ? asCategories(given.name, given.values) : given;
  const logged = loggedPredictions({ prediction: column, scores }, target);
  const isUnread = (value: number, row: number): boolean =>
    Number.isNaN(value) && column.kind === "categorical" && column.codes[row] >= 0;
  if (logged.predicted.every(Number.isNaN) || logged.predicted.some(isUnread)) {
    refuse(prediction ?? score, "does not name the label's classes. Spell the predictions as the labels are spelled");
  }
  return logged;
}

function columnNamed({ columns }: Frame, name: string): Column {
  const column =
    columns.find((candidate) => candidate.name === name) ??
    columns.find((candidate) => nameKey(candidate.name) === nameKey(name));
  if (!column) throw new DriftpenError("invalid_input", `The table has no column \`${name}\`, or it is ignored.`);
  return column;
}

function inTimeOrder(frame: Frame, name: string): Frame {
  const time = columnNamed(frame, name);
  if (time.kind !== "numeric" || time.values.some(Number.isNaN)) {
    throw new DriftpenError(
      "invalid_input",
      `Some rows have no time in \`${time.name}\`, so they cannot be put in order.`,
    );
  }
  return takeRows(
    frame,
    range(frame.rows).sort((a, b) => time.values[a] - time.values[b]),
  );
}

function readLabels(column: Column, referenceRows: number, source: StreamSource): { target: Target; labels: Labels } {
  const { metric, positiveClass } = source;
  const isError = metric !== undefined && taskOf(metric) === "regression";
  if (column.kind === "numeric" && (metric ? isError : !looksLikeClasses(column.values))) {
    return {
      target: { task: "regression" },
      labels: column.values.map((value) => (Number.isFinite(value) ? value : Number.NaN)),
    };
  }
  if (isError)
    throw new DriftpenError(
      "invalid_input",
      `The metric ${metric} needs numbers, and \`${column.name}\` is not read as numbers.`,
    );

  const all = column.kind === "numeric" ? asCategories(column.name, column.values) : column;
  const early: CategoricalColumn = { ...all, codes: all.codes.subarray(0, referenceRows) };
  const whole = chooseClasses([all], { positive: positiveClass });
  if (withClassesOf([], [early]).length < 2) {
    throw new DriftpenError(
      "invalid_input",
      `\`${column.name}\` has under two classes in the reference, so there is nothing to learn. Raise --reference-share.`,
    );
  }
  // What later rows hold must not reorder the classes, or decide which is positive.
  const target =
    whole.positive === null
      ? { ...whole, classes: withClassesOf(chooseClasses([early]).classes, [all]) }
      : chooseClasses([early], { positive: positiveClass });
  return { target, labels: encodeClasses(all, target) };
}

function looksLikeClasses(values: Float64Array): boolean {
  const distinct = [...new Set(values)].filter((value) => !Number.isNaN(value));
  return distinct.length <= 2 || (distinct.length <= MOST_NUMERIC_CLASSES && distinct.every(Number.isInteger));
}
