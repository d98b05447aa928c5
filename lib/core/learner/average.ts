import { sum } from "d3-array";
import type { BoostedModel } from "./model";

/** One model whose sums are the mean of these models' sums. They must have been fitted on the same rows. */
export function averageModels(models: BoostedModel[]): BoostedModel {
  const [first] = models;
  const shrink = (value: number): number => value / models.length;
  return {
    ...first,
    trees: models.flatMap(({ trees }) =>
      trees.map((tree) => tree.map((node) => ("value" in node ? { value: shrink(node.value) } : node))),
    ),
    importance: first.importance.map((_, feature) => shrink(sum(models, ({ importance }) => importance[feature]))),
  };
}
