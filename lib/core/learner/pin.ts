import type { BoostedModel, TreeNode } from "./model";

/** The model with its last feature, a numeric one, held at its lowest bin for good, and so no longer an input. */
export function pinLastFeature(model: BoostedModel): BoostedModel {
  const pinned = model.features.length - 1;
  const rest = 1 - model.importance[pinned] || 1;
  return {
    ...model,
    features: model.features.slice(0, pinned),
    trees: model.trees.map((tree) => keepLeftOf(tree, pinned)),
    importance: model.importance.slice(0, pinned).map((share) => share / rest),
  };
}

function keepLeftOf(tree: TreeNode[], feature: number): TreeNode[] {
  const follow = (node: TreeNode): TreeNode =>
    "feature" in node && node.feature === feature ? follow(tree[node.child]) : node;
  const kept = [follow(tree[0])];
  for (const [index, node] of kept.entries()) {
    if ("value" in node) continue;
    kept[index] = { ...node, child: kept.length };
    kept.push(follow(tree[node.child]), follow(tree[node.child + 1]));
  }
  return kept;
}
