// The tools that read what is stored about a model of rows. Each answers null where there is no such evidence.
import { z } from "zod";
import { assessHarm, assessPredecessor } from "@/lib/core/triage/assess";
import {
  describeEstimate,
  describeExplanation,
  describeInputs,
  describeLedger,
  describePerformance,
  describeProblems,
  describeSuccession,
} from "@/lib/core/triage/sentences";
import { type Facts, readPerformance, sinceHarmed } from "@/lib/core/triage/signals";
import { chooseExplained } from "@/lib/core/triage/windows";
import { listOpenProblems, readFacts, readInputs, readLedger } from "@/lib/features/deciding/queries/problems";
import { planEvidence } from "@/lib/features/intake/queries/plans";
import { listRecent } from "@/lib/features/intake/queries/windows";
import { type Scope, tool } from "./tool";

export const featureStats = tool({
  description: "The check's status, its findings of broken data, and the columns that drifted, with PSI and KS.",
  args: z.object({}),
  async run({ ctx, model, check }) {
    const result = check && model.kind !== "llm" ? await readInputs(ctx, model, check) : null;
    return { summary: result ? describeInputs(result) : "The model has no checked table of rows.", result };
  },
});

export const performanceTool = tool({
  description:
    "The champion's metric on the newest labelled rows and before, against its expected level. Says if it is harmed, and what share of the rows has labels.",
  args: z.object({}),
  async run(scope) {
    const facts = await factsOf(scope);
    const performance = facts && readPerformance(facts);
    return { summary: describePerformance(performance), result: { performance } };
  },
});

export const estimateTool = tool({
  description:
    "The metric on the newest window, estimated with no labels. It is blind to concept drift, so labels overrule it.",
  args: z.object({}),
  async run(scope) {
    const estimate = (await factsOf(scope))?.estimates.find(({ check_id }) => check_id === scope.check?.id) ?? null;
    return { summary: describeEstimate(estimate), result: { estimate } };
  },
});

export const ledgerTool = tool({
  description:
    "Would retraining help? What a standby, fitted afresh as labels came, would have saved, against the price of a page.",
  args: z.object({}),
  async run({ ctx, model, check }) {
    const ledger = check && (await readLedger(ctx, model, check));
    return { summary: describeLedger(ledger), result: { ledger } };
  },
});

export const problemsTool = tool({
  description: "The model's open problems: what each would ask a person, or how a person has already answered it.",
  args: z.object({}),
  async run({ ctx, model }) {
    const problems = await listOpenProblems(ctx, model.id);
    return { summary: describeProblems(problems), result: { problems } };
  },
});

export const explanationTool = tool({
  description:
    "The drifted columns that the model depends on, the segment that carries a drop, its onset, and any like season before.",
  args: z.object({}),
  async run(scope) {
    const { ctx, model } = scope;
    const facts = await factsOf(scope);
    const recent = facts && (await listRecent(ctx, model, facts.inputs.check_id));
    const harmed_since = facts?.record ? sinceHarmed(facts, assessHarm(facts.record, facts.estimates)) : null;
    const explained = recent ? chooseExplained(recent.windows, harmed_since) : [];
    const plan = recent && explained.length > 0 ? await planEvidence(ctx, model, recent, explained) : null;
    const explanation =
      facts && plan && (await ctx.compute("findExplanation", { plan, inputs: facts.inputs, harmed_since }));
    return { summary: describeExplanation(explanation) || "No cause stands out.", result: { explanation } };
  },
});

export const successionTool = tool({
  description: "The champion's metric since its promotion, beside that of the version which it replaced.",
  args: z.object({}),
  async run(scope) {
    const facts = await factsOf(scope);
    const succession = facts?.record ? assessPredecessor(facts.record, facts.is_built_in) : null;
    return { summary: describeSuccession(succession), result: { succession } };
  },
});

async function factsOf({ ctx, model, check }: Scope): Promise<Facts | null> {
  return check && model.kind === "tabular" ? readFacts(ctx, model, check) : null;
}
