import { z } from "zod";
import { counted } from "@/lib/core/words";
import { listInvestigations } from "@/lib/features/investigations/queries";
import { tool } from "./tool";

export const recentRuns = tool({
  description: "This model's earlier investigations, newest first, with what people decided and the notes they left.",
  args: z.object({ limit: z.int().min(1).max(20).default(10) }),
  async run({ ctx, model }, { limit }) {
    const { items } = await listInvestigations(ctx, { model: model.name, limit });
    const runs = items.flatMap(
      ({ thread_id, created_at, check_id, champion_version, proposal, approval, joined_to }) =>
        proposal && !joined_to
          ? {
              thread_id,
              created_at,
              check_id,
              champion_version,
              verdict: proposal.verdict,
              action: proposal.action,
              approval: approval?.status ?? null,
              note: approval?.note ?? null,
            }
          : [],
    );
    const [last] = runs;
    const summary = last
      ? `${counted(runs.length, "earlier run")}. The last said ${last.verdict}${last.approval ? `, ${last.approval}` : ""}.`
      : "No earlier run.";
    return { summary, result: { runs } };
  },
});
