import { readFile } from "node:fs/promises";
import { sliceFrame } from "@/lib/core/frame";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { mapColumns } from "@/lib/core/metrics/rows";
import { MOST_CLASSES, withClassesOf } from "@/lib/core/models/classes";
import type { Predictions, Target } from "@/lib/core/target";
import type { History } from "@/lib/core/triage/history";
import type { HistoryPlan } from "./plan";
import { encodeColumn, loggedPredictions, type Rows, readRows } from "./read-rows";

/**
 * Reads a model's stored rows as the decision code sees them. It is slow work, for a compute thread. With `predictedFrom`,
 * a built-in champion is not run on the rows before that window, and has no prediction for them.
 */
export async function loadHistory(plan: HistoryPlan, predictedFrom?: number): Promise<History> {
  const { origin, expected, artifact, trained_through_check, serving_after_check } = plan.champion;
  const rows = await readRows(plan);
  const builtIn = artifact ? await readModel(artifact) : null;
  const known = builtIn?.target ?? plan.target;
  const target = withNewClasses(known, plan, rows);
  const first = rows.parts.slice(1).find((_, index) => plan.windows[index].id === predictedFrom);
  const predictions = builtIn ? predictFrom(builtIn, rows, first?.start ?? 0) : loggedPredictions(rows, target);

  const [reference, ...stretches] = rows.parts;
  const windows = plan.windows.map(({ id, faulty, stride, began_at }, index) => ({
    id,
    faulty,
    stride,
    began_at,
    ...stretches[index],
  }));
  const rowAfter = (checkId: number | null): number =>
    (windows.findLast(({ id }) => checkId !== null && id <= checkId) ?? reference).end;

  return {
    target,
    metric: plan.metric,
    features: rows.features,
    segments: rows.segments,
    labels: encodeColumn(rows.label, target),
    predictions: isBinary(known) === isBinary(target) ? predictions : withoutScores(predictions),
    times: rows.times,
    reference: { ...reference, stride: plan.reference.stride },
    windows,
    period: plan.period,
    champion: {
      origin,
      expected,
      training_rows: plan.champion.training_rows,
      trained_until: rowAfter(trained_through_check),
      serving_since: Math.min(rowAfter(serving_after_check) + inheritedRows(plan), rows.features.rows),
    },
  };
}

function predictFrom(model: BoostedModel, { features, weights }: Rows, start: number): Predictions {
  const predictions = predict(model, sliceFrame(features, start, features.rows));
  const padded = mapColumns(predictions, (column) => {
    const all = new Float64Array(features.rows).fill(Number.NaN);
    all.set(column, start);
    return all;
  });
  return { ...padded, weights };
}

/** The built-in learner's artifact. */
export async function readModel(path: string): Promise<BoostedModel> {
  return JSON.parse(await readFile(path, "utf8"));
}

function inheritedRows({ champion, windows }: HistoryPlan): number {
  const first = windows.find(({ id }) => id === champion.first_served_check);
  return first ? Math.ceil(champion.inherited_rows / first.stride) : 0;
}

/** A class that the reference lacked joins the others, unless the model's metric is about one positive class. */
function withNewClasses(known: Target, { metric }: HistoryPlan, { label, prediction }: Rows): Target {
  if (known.task === "regression" || (isBinary(known) && metric !== "accuracy")) return known;
  const columns = [label, prediction].filter((column) => column.kind === "categorical");
  const classes = withClassesOf(known.classes, columns).slice(0, MOST_CLASSES);
  return classes.length === known.classes.length ? known : { ...known, classes, positive: null };
}

function isBinary(target: Target): boolean {
  return target.task === "classification" && target.positive !== null;
}

function withoutScores({ predicted, weights }: Predictions): Predictions {
  return { predicted, scores: null, weights };
}
