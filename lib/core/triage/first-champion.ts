import { type Frame, takeRows, takeValues } from "@/lib/core/frame";
import { fit } from "@/lib/core/learner/fit";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { measure } from "@/lib/core/metrics/measure";
import type { Performance } from "@/lib/core/metrics/performance";
import { completeRows } from "@/lib/core/metrics/rows";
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
  const { features, labels, target } = reference;
  const fitOn = (rows: Int32Array): BoostedModel => fit(takeRows(features, rows), takeValues(labels, rows), target);
  const labelled = completeRows([labels]);
  const isHeld = (index: number): boolean =>
    Math.floor((index * BLOCKS) / labelled.length) % ONE_BLOCK_IN === ONE_BLOCK_IN - 1;
  const held = labelled.filter((_, index) => isHeld(index));
  const heldLabels = takeValues(labels, held);
  const model = fitOn(labelled);
  if (!hasEnoughLabels(target, heldLabels)) return { model, bar: null };
  const rehearsal = fitOn(labelled.filter((_, index) => !isHeld(index)));
  return { model, bar: measure(target, heldLabels, predict(rehearsal, takeRows(features, held))) };
}
