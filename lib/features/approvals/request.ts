import { and, eq, isNull } from "drizzle-orm";
import type { Action, Proposal } from "@/lib/core/runs/proposal";
import { appendEvent } from "@/lib/features/investigations/events";
import { finishRun } from "@/lib/features/investigations/finish";
import { getInvestigation, type Investigation } from "@/lib/features/investigations/queries";
import { getModel } from "@/lib/features/models/queries";
import { notify } from "@/lib/features/notifications/notify";
import { audit } from "@/lib/platform/db/audit";
import { approvals, investigations } from "@/lib/platform/db/schema/investigations";
import type { Tx } from "@/lib/platform/db/write";
import { closeApproval } from "./close";
import { type Approval, findPendingApproval } from "./queries";
import { minuteOf } from "./words";

export type Question = Proposal & { action: Action };

/**
 * Parks a run that has stopped at its gate. One problem is one page: the same question joins the model's open
 * approval, and a different one takes its place.
 */
export async function requestApproval(tx: Tx, threadId: string, proposal: Question): Promise<void> {
  const run = await getInvestigation(tx, threadId);
  const { action } = proposal;
  const { snoozed_until } = await getModel(tx, run.model_name);
  // What a person asked for, or what follows from their approval, still comes back to them.
  const isUnprompted = ["check", "labels", "alert"].includes(run.cause.kind);
  if (snoozed_until && snoozed_until > tx.now && isUnprompted) {
    const outcome = `The model is snoozed until ${minuteOf(snoozed_until)}. Nobody was paged.`;
    return finishRun(tx, run, { proposal, outcome });
  }
  const open = await findPendingApproval(tx, run.model_id);
  const joinable = open && answers(open, run, action) ? open : action === "retrain" && (await findRetrain(tx, run));
  if (joinable) return join(tx, run, await getInvestigation(tx, joinable.thread_id), proposal);
  if (open) {
    const waiting = await getInvestigation(tx, open.thread_id);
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
  await notify(tx, "approval.requested", thread_id);
}

/** Each promotion is about its own challenger, and one that waits is already the answer to a call for a retrain. */
function answers(open: Approval, run: Investigation, action: Action): boolean {
  if (open.champion_version !== run.champion_version) return false;
  return open.action === "promote" ? action === "retrain" : open.action === action;
}

/** An approved retrain of the run's model that has not finished. It may take hours. */
function findRetrain(tx: Tx, { model_id }: Investigation): Promise<{ thread_id: string } | undefined> {
  const isApproved = and(eq(approvals.model_id, model_id), eq(approvals.status, "approved"));
  return tx.db
    .select({ thread_id: approvals.thread_id })
    .from(approvals)
    .innerJoin(investigations, eq(investigations.thread_id, approvals.thread_id))
    .where(and(isApproved, eq(approvals.action, "retrain"), isNull(investigations.finished_at)))
    .get();
}

async function join(tx: Tx, run: Investigation, waiting: Investigation, proposal: Proposal): Promise<void> {
  await appendEvent(tx, waiting, { type: "noted", text: `A later alert joined this one. ${proposal.rationale}` });
  const joined =
    waiting.status === "awaiting_approval" ? "approval that is already waiting" : "retrain that is under way";
  const outcome = `Joined the ${joined} for this model.`;
  await finishRun(tx, run, { proposal, outcome, joined_to: waiting.thread_id });
}
