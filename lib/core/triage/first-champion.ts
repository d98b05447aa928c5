import { type Frame, takeRows, takeValues } from "@/lib/core/frame";
import { type Effort, FULL_EFFORT, fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { measure } from "@/lib/core/metrics/measure";
import type { Performance } from "@/lib/core/metrics/performance";
import { completeRows, type ScoredRows } from "@/lib/core/metrics/rows";
import type { Labels, Target } from "@/lib/core/target";

export interface Reference {
  features: Frame;
  labels: Labels;
  target: Target;
}

/** Whole blocks are held out, since neighbouring rows give each other away; and from all over, in case it is sorted. */
const BLOCKS = 36;
const ONE_BLOCK_IN = 3;

/** Fits the reference's labelled rows. The bar is how the same fit did on rows that were held out of it. */
export function fitFirstChampion(reference: Reference): { model: BoostedModel; bar: Performance | null } {
  const held = rehearse(reference, FULL_EFFORT);
  return {
    model: fitOn(reference, completeRows([reference.labels]), FULL_EFFORT),
    bar: held && measure(reference.target, held.labels, held.predictions),
  };
}

/** A third of the labelled rows, as predicted by a fit on the rest. Null if they are too few. */
export function rehearse(reference: Reference, effort: Effort): ScoredRows | null {
  const labelled = completeRows([reference.labels]);
  const isHeld = (index: number): boolean =>
    Math.floor((index * BLOCKS) / labelled.length) % ONE_BLOCK_IN === ONE_BLOCK_IN - 1;
  const held = labelled.filter((_, index) => isHeld(index));
  const labels = takeValues(reference.labels, held);
  if (!hasEnoughLabels(reference.target, labels)) return null;
  const features = takeRows(reference.features, held);
  const rest = labelled.filter((_, index) => !isHeld(index));
  return { features, labels, predictions: predict(fitOn(reference, rest, effort), features) };
}

function fitOn({ features, labels, target }: Reference, rows: Int32Array, effort: Effort): BoostedModel {
  return fit(takeRows(features, rows), takeValues(labels, rows), target, effort);
}
