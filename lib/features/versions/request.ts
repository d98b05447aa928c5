import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { findPendingApproval } from "@/lib/features/approvals/queries";
import { openInvestigation } from "@/lib/features/investigations/open";
import { getModel, type Model } from "@/lib/features/models/queries";
import { findLatestCheck } from "@/lib/features/monitors/queries";
import type { Context, Reader } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";

export const RetrainRequest = z.object({ reason: z.string().trim().max(500).optional() });

/** Opens a proposal to retrain, and gives its thread id. Nothing is trained unless a person approves it. */
export function requestRetrain(
  ctx: Context,
  name: string,
  { reason }: z.output<typeof RetrainRequest>,
): Promise<string> {
  permit(ctx, "ingest");
  return write(ctx, async (tx) => {
    const model = await getModel(tx, name);
    const obstacle = await findObstacle(tx, model);
    if (obstacle) throw new DriftpenError("conflict", `No retrain of "${name}" was proposed. ${obstacle}`);
    const { name: asker, channel } = ctx.actor;
    const summary = `A retrain was asked for by ${asker} (${channel}).${reason ? ` Their reason: “${reason}”` : ""}`;
    return openInvestigation(tx, model, { kind: "request", summary });
  });
}

async function findObstacle(ctx: Reader, model: Model): Promise<string | null> {
  if (model.kind === "llm") return "Driftpen watches an LLM, and cannot retrain it.";
  if (model.state === "archived") return "It is archived.";
  if (model.champion_version === null) return "It has no champion yet.";
  if ((await findLatestCheck(ctx, model))?.status === "broken") return "Its newest rows are broken.";
  // A request joins a waiting retrain, and must not push any other question aside.
  const waiting = await findPendingApproval(ctx, model.id);
  return waiting && waiting.action !== "retrain" ? "Another question about it is waiting for a decision." : null;
}
