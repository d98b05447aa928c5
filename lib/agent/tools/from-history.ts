// The tools that read a model's stored rows. Each answers null for a model that has no predictions to judge.
import { z } from "zod";
import {
  describeEstimate,
  describeExplanation,
  describePerformance,
  describeSuccession,
  describeTrial,
} from "@/lib/core/triage/sentences";
import { planHistory } from "@/lib/features/datasets/queries/plans";
import { findLiveVersion, findVersion } from "@/lib/features/models/queries";
import { dataPath } from "@/lib/platform/files";
import type { HistoryPlan } from "@/lib/platform/rows/plan";
import { readInputs } from "./feature-stats";
import { type Scope, tool } from "./tool";

export const performanceTool = tool({
  description:
    "The champion's metric on the newest labelled rows and on each window, against its bar. Says if it is harmed.",
  args: z.object({}),
  async run(scope) {
    const plan = await planOf(scope);
    const performance = plan && (await scope.ctx.compute("findPerformance", plan));
    return { summary: describePerformance(performance), result: { performance } };
  },
});

export const estimateTool = tool({
  description:
    "The metric on the newest window, estimated with no labels. It is blind to concept drift, so labels overrule it.",
  args: z.object({}),
  async run(scope) {
    const plan = await planOf(scope);
    const estimate = plan && (await scope.ctx.compute("findEstimate", plan));
    return { summary: describeEstimate(estimate), result: { estimate } };
  },
});

export const trialTool = tool({
  description:
    "Would retraining help? Fits a model on recent labelled rows and tests it on later ones. It is never deployed.",
  args: z.object({}),
  async run(scope) {
    const plan = await planOf(scope);
    const trial = plan && (await scope.ctx.compute("findTrial", { plan, gate: scope.model.settings.gate }));
    return { summary: describeTrial(trial), result: { trial } };
  },
});

export const explanationTool = tool({
  description:
    "The drifted columns that the model depends on, the segment that carries a drop, its onset, and any like season before.",
  args: z.object({}),
  async run(scope) {
    const [plan, inputs] = [await planOf(scope), await readInputs(scope)];
    const explanation = plan && inputs && (await scope.ctx.compute("findExplanation", { plan, inputs }));
    return { summary: describeExplanation(explanation) || "No cause stands out.", result: { explanation } };
  },
});

export const successionTool = tool({
  description: "The champion's metric since its promotion, beside that of the version which it replaced.",
  args: z.object({}),
  async run(scope) {
    const { ctx, model } = scope;
    const predecessor = await findVersion(ctx, model, (await findLiveVersion(ctx, model))?.replaced_version ?? null);
    const plan = predecessor ? await planOf(scope) : null;
    const artifact =
      predecessor?.origin === "built_in" && predecessor.artifact ? dataPath(ctx, predecessor.artifact) : null;
    const succession = plan && (await ctx.compute("findSuccession", { plan, artifact }));
    return { summary: describeSuccession(succession), result: { succession } };
  },
});

async function planOf({ ctx, model, check }: Scope): Promise<HistoryPlan | null> {
  return check && model.kind === "tabular" ? planHistory(ctx, model, check.id) : null;
}
