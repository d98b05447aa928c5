import { eq } from "drizzle-orm";
import type { Action, Proposal } from "@/lib/core/runs/proposal";
import { appendEvent } from "@/lib/features/investigations/events";
import { finishRun } from "@/lib/features/investigations/finish";
import { getInvestigation, type Investigation } from "@/lib/features/investigations/queries";
import { audit } from "@/lib/platform/db/audit";
import { approvals, investigations } from "@/lib/platform/db/schema/investigations";
import type { Tx } from "@/lib/platform/db/write";
import { closeApproval } from "./close";
import { findPendingApproval } from "./queries";

export type Question = Proposal & { action: Action };

/**
 * Parks a run that has stopped at its gate. One problem is one page: the same question joins the model's open
 * approval, and a different one takes its place.
 */
export async function requestApproval(tx: Tx, threadId: string, proposal: Question): Promise<void> {
  const run = await getInvestigation(tx, threadId);
  const { action } = proposal;
  const open = await findPendingApproval(tx, run.model_id);
  if (open) {
    const waiting = await getInvestigation(tx, open.thread_id);
    if (open.action === action && open.champion_version === run.champion_version) {
      return join(tx, run, waiting, proposal);
    }
    await closeApproval(tx, waiting, "superseded", `A later investigation concluded ${proposal.verdict}.`);
  }

  const { thread_id, model_id, champion_version } = run;
  await tx.db
    .insert(approvals)
    .values({ thread_id, model_id, action, champion_version, status: "pending", created_at: tx.now });
  await tx.db
    .update(investigations)
    .set({ status: "awaiting_approval", proposal })
    .where(eq(investigations.id, run.id));
  await appendEvent(tx, run, { type: "parked" });
  await audit(tx, "approval.requested", run.model_name, { thread_id, action });
}

async function join(tx: Tx, run: Investigation, waiting: Investigation, proposal: Proposal): Promise<void> {
  await appendEvent(tx, waiting, { type: "noted", text: `A later alert joined this one. ${proposal.rationale}` });
  const outcome = "Joined the approval that is already waiting for this model.";
  await finishRun(tx, run, { proposal, outcome, joined_to: waiting.thread_id });
}
