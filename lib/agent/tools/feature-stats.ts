import { z } from "zod";
import type { FeatureStats } from "@/lib/core/triage/evidence";
import { summariseInputs } from "@/lib/core/triage/inputs";
import { describeInputs } from "@/lib/core/triage/sentences";
import { getCheckReport, listChecks } from "@/lib/features/monitors/queries";
import { type Scope, tool } from "./tool";

const MOST_CHECKS = 500;

export const featureStats = tool({
  description: "The check's status, its findings of broken data, and the columns that drifted, with PSI and KS.",
  args: z.object({}),
  async run(scope) {
    const result = await readInputs(scope);
    return { summary: result ? describeInputs(result) : "The model has no checked table of rows.", result };
  },
});

export async function readInputs({ ctx, model, check }: Scope): Promise<FeatureStats | null> {
  if (!check || model.kind !== "tabular") return null;
  const { report } = await getCheckReport(ctx, check);
  const { items } = await listChecks(ctx, model, { before: check.id + 1, limit: MOST_CHECKS });
  return summariseInputs(report, items.reverse());
}
