// Which of a window's rows and labels may be believed.
import { median, mode } from "d3-array";
import type { Finding } from "@/lib/core/checks/report";
import { type Column, takeValues } from "@/lib/core/frame";
import { LEAST_LABELS } from "@/lib/core/metrics/labels";
import { type ScoredRows, sampleComplete } from "@/lib/core/metrics/rows";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import { spreadSample } from "@/lib/core/random";
import { gTest, poolRareBins } from "@/lib/core/statistics/homogeneity";
import { rankSum } from "@/lib/core/statistics/rank-sum";
import { sortedFinite } from "@/lib/core/statistics/sort";
import { normalTail } from "@/lib/core/statistics/tails";
import type { Target } from "@/lib/core/target";
import { outputsOf } from "@/lib/core/versions/outputs";
import { SLIGHT, SURE } from "./rules";

/**
 * `fair`: the labelled rows cannot be told from the others. `selective`: they can, and no more labels will come, or
 * they are all those of one predicted class. `provisional`: more must come before they say anything.
 */
type LabelState = "complete" | "fair" | "selective" | "provisional";

export interface LabelTrust {
  state: LabelState;
  /** What best tells the rows with no label from the others: a column's name, "the score", "the time" or "the label". */
  skewed_by?: string;
  /** The one predicted class whose rows all have a label. Its precision can be judged, and the rest is unseen. */
  whole_class?: string;
}

export interface Faults {
  faulty: string[];
  /** Those of them whose only fault is that some cells are blank. Most are left, and a fit may learn from those. */
  gappy?: string[];
  /** The labels, the outputs or the rows as a whole are at fault, so nothing in the window counts. */
  is_set_aside: boolean;
}

const MOST_ROWS_TESTED = 20_000;

export function faultsOf(findings: Finding[], roles: ColumnRoles): Faults {
  const faults = findings.filter(({ severity }) => severity === "broken");
  const isVital = ({ column }: Finding): boolean =>
    column === null || [roles.label, ...outputsOf(roles)].includes(column);
  const isGap = ({ kind, share = 1 }: Finding): boolean => kind === "null_spike" && 2 * share < 1;
  const faulty = [...new Set(faults.flatMap(({ column }) => column ?? []))].sort();
  const gappy = faulty.filter((name) => faults.every((fault) => fault.column !== name || isGap(fault)));
  return { faulty, gappy, is_set_aside: faults.some(isVital) };
}

/** The features that no fit learns from in a window. */
export function spoiltIn({ faulty, gappy = [] }: Faults): string[] {
  return faulty.filter((name) => !gappy.includes(name));
}

export function isWhole(labelled: number, rows: number): boolean {
  return rows > 0 && labelled >= (1 - SLIGHT) * rows;
}

/** Whether a window has clearly fewer labels than windows come to have. */
export function awaitsMore(labelled: number, rows: number, usualShare: number): boolean {
  const chance = 2 * Math.sqrt((usualShare * (1 - usualShare)) / rows);
  return labelled / rows < usualShare - Math.max(SLIGHT, chance);
}

interface Labelled extends ScoredRows {
  target: Target;
  times: Float64Array | null;
  /** The order in which the labels came, while more are on their way. */
  arrivals?: Float64Array;
}

/** Labels count when they are complete or fair, never because time has passed. `isFinal`: no more will come. */
export function trustLabels(rows: Labelled, isFinal: boolean): LabelTrust {
  const { labels, target } = rows;
  const known = labels.filter((label) => !Number.isNaN(label));
  if (isWhole(known.length, labels.length)) return { state: "complete" };
  if (known.length === 0) return { state: "provisional" };
  const isOneSided = target.task === "classification" && known.every((label) => label === known[0]);
  const isUneven = isOneSided || comesByValue(rows);
  const skewed_by = findSkew(rows) ?? (isUneven ? "the label" : undefined);
  if (!skewed_by) return { state: isFinal || known.length >= LEAST_LABELS ? "fair" : "provisional" };
  const whole_class = findWholeClass(rows, target);
  // Labels that only one class ever gets, such as reported frauds, leave the rest of it out however many have come.
  const isSelective = isFinal || (whole_class !== undefined && !isUneven);
  return isSelective ? { state: "selective", skewed_by, whole_class } : { state: "provisional", skewed_by };
}

/**
 * If some values have come sooner than others, those still to come are unlike these. In a small window this shows long
 * before any score or feature does.
 */
function comesByValue({ labels, target, arrivals }: Labelled): boolean {
  if (!arrivals) return false;
  const known = Array.from(sampleComplete([labels], MOST_ROWS_TESTED));
  const values = takeValues(labels, known);
  const usual = (target.task === "regression" ? median(values) : mode(values)) ?? 0;
  const isApart = (row: number): boolean =>
    target.task === "regression" ? labels[row] > usual : labels[row] !== usual;
  const sides = [known.filter(isApart), known.filter((row) => !isApart(row))];
  const { gap, p } = compareSides({ kind: "numeric", name: "", values: arrivals }, sides);
  return gap > SLIGHT && p < 2 * normalTail(SURE);
}

function findWholeClass({ labels, predictions }: ScoredRows, target: Target): string | undefined {
  if (target.task === "regression") return undefined;
  return target.classes.find((_, index) => {
    const ofClass = labels.filter((_, row) => predictions.predicted[row] === index);
    return isWhole(ofClass.filter((label) => !Number.isNaN(label)).length, ofClass.length);
  });
}

function findSkew({ labels, predictions, features, times }: Labelled): string | undefined {
  const sides = [false, true].map((isMissing) => {
    const all = [...labels.keys()].filter((row) => Number.isNaN(labels[row]) === isMissing);
    return Array.from(spreadSample(all.length, MOST_ROWS_TESTED), (index) => all[index]);
  });
  const numbers = { "the score": predictions.scores, "the prediction": predictions.predicted, "the time": times };
  const columns = [
    ...Object.entries(numbers).flatMap(([name, values]): Column[] =>
      values ? [{ kind: "numeric", name, values }] : [],
    ),
    ...features.columns,
  ];
  const chance = (2 * normalTail(SURE)) / columns.length;
  const gaps = columns.map((column) => ({ name: column.name, ...compareSides(column, sides) }));
  return gaps.filter(({ gap, p }) => gap > SLIGHT && p < chance).sort((a, b) => b.gap - a.gap)[0]?.name;
}

/** `gap` runs from 0, for sides that are alike, to 1, for sides that share no value. */
function compareSides(column: Column, sides: number[][]): { gap: number; p: number } {
  if (column.kind === "numeric") {
    const [labelled, others] = sides.map((rows) => sortedFinite(takeValues(column.values, rows)));
    const { auc, p } = rankSum(labelled, others);
    return { gap: Math.abs(2 * auc - 1), p };
  }
  const counts = ["", ...column.levels].map((label) => ({ label, reference: 0, current: 0 }));
  for (const row of sides[0]) counts[column.codes[row] + 1].reference++;
  for (const row of sides[1]) counts[column.codes[row] + 1].current++;
  const bins = poolRareBins(counts);
  const apart = bins.map(({ reference, current }) => Math.abs(reference / sides[0].length - current / sides[1].length));
  return { gap: apart.reduce((a, b) => a + b, 0) / 2, p: gTest(bins) };
}
