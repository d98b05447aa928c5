import { z } from "zod";
import { TOOLS } from "@/lib/agent/tools/call";
import type { Tool } from "@/lib/agent/tools/tool";
import { isDriftpenError } from "@/lib/core/errors";
import { parseInput } from "@/lib/core/parse";
import { getInvestigation } from "@/lib/features/deciding/queries/investigations";
import { findLatestCheck } from "@/lib/features/judging/queries/checks";
import { getModel } from "@/lib/features/models/queries/models";
import { HistorySearch, searchHistory } from "@/lib/features/operating/queries/search";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { getModelStatus, outlineRun } from "@/lib/features/watching/queries/status";
import type { ReadContext } from "@/lib/platform/context";

interface Lookup<Args extends z.ZodObject = z.ZodObject> {
  description: string;
  args: Args;
  run(ctx: ReadContext, args: z.output<Args>): Promise<unknown>;
}

const OfModel = z.object({ model: z.string().describe("The model's name.") });

function lookup<Args extends z.ZodObject>(definition: Lookup<Args>): Lookup<Args> {
  return definition;
}

/** One of the analyst's tools, for any model as of its newest check. */
function forAnyModel({ description, args, run }: Tool): Lookup {
  return lookup({
    description,
    args: args.extend(OfModel.shape),
    async run(ctx, given) {
      const model = await getModel(ctx, String(given.model));
      return run({ ctx, model, check: (await findLatestCheck(ctx, model)) ?? null }, given);
    },
  });
}

export const LOOKUPS: Record<string, Lookup> = {
  search_history: lookup({
    description: "Full-text search of investigations with their decisions, incidents, promotions and rollbacks.",
    args: HistorySearch,
    run: searchHistory,
  }),
  get_all_models: lookup({
    description: "Every model's name and condition, the most pressing first.",
    args: z.object({}),
    run: async (ctx) => (await readFleet(ctx)).ranked.map(({ name, condition }) => ({ name, condition })),
  }),
  get_model_status: lookup({
    description: "A model's condition, newest check and investigation, waiting approval and incidents.",
    args: OfModel,
    run: (ctx, { model }) => getModelStatus(ctx, model),
  }),
  get_investigation: lookup({
    description: "One investigation: its cause, proposal, decision and outcome.",
    args: z.object({ thread_id: z.string() }),
    run: async (ctx, { thread_id }) => outlineRun(await getInvestigation(ctx, thread_id)),
  }),
  ...Object.fromEntries(Object.entries(TOOLS).map(([name, tool]) => [name, forAnyModel(tool)])),
};

/** A wrong call is answered, so that the model can mend it. */
export async function lookUp(ctx: ReadContext, name: string, args: unknown): Promise<unknown> {
  if (!Object.hasOwn(LOOKUPS, name)) return { error: "There is no such tool." };
  try {
    return await LOOKUPS[name].run(ctx, parseInput(LOOKUPS[name].args, args, "The call"));
  } catch (error) {
    if (isDriftpenError(error)) return { error: error.message };
    throw error;
  }
}
