import { and, eq, isNull } from "drizzle-orm";
import {
  type Action,
  type Figure,
  type Proposal,
  SECOND_OPINION,
  type Topic,
} from "@/lib/core/investigations/proposal";
import type { Problem } from "@/lib/core/triage/problem";
import { notify } from "@/lib/features/alerts/notify";
import { appendEvent } from "@/lib/features/deciding/investigations/events";
import { finishRun } from "@/lib/features/deciding/investigations/finish";
import { listWaitingRuns, minuteOf } from "@/lib/features/deciding/queries/approvals";
import { getInvestigation, type Investigation } from "@/lib/features/deciding/queries/investigations";
import { listOpenProblems } from "@/lib/features/deciding/queries/problems";
import { getModel, type Model } from "@/lib/features/models/queries/models";
import { findContender } from "@/lib/features/models/queries/versions";
import { dismissContender } from "@/lib/features/models/versions";
import { audit } from "@/lib/platform/db/audit";
import { approvals, investigations } from "@/lib/platform/db/schema/investigations";
import type { Tx } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { closeApproval } from "./close";

type Request = Proposal & { action: Action };

/**
 * Parks a run that has stopped at its gate. One problem is one page: the same question joins the open approval on
 * its topic and refreshes it, and a different one takes its place.
 */
export async function requestApproval(
  tx: Tx,
  threadId: string,
  proposal: Request,
  { isConfirmed = false } = {},
): Promise<void> {
  const run = await getInvestigation(tx, threadId);
  const model = await getModel(tx, run.model_name);
  const { action } = proposal;
  const moot = await findReasonNotToAsk(tx, model, run, proposal);
  if (moot) {
    if (run.cause.kind === "challenger") await dismissContender(tx, model, run.cause.version);
    return finishRun(tx, run, { proposal, outcome: `${moot} Nobody was paged.` });
  }

  const topic = topicOf(model, proposal);
  const waiting = (await listWaitingRuns(tx, model.id)).find((each) => topicOf(model, each.proposal) === topic);
  if (waiting && covers(waiting, proposal)) return join(tx, run, waiting, proposal);
  const retrain = topic === "model" && action !== "promote" && (await findRetrain(tx, run));
  if (retrain) return join(tx, run, await getInvestigation(tx, retrain.thread_id), proposal);
  if (model.settings.questionnaire && !isConfirmed) {
    return enqueueJob(
      tx,
      "confirm_traffic",
      { thread_id: threadId, proposal },
      { queue: threadId, model_name: model.name },
    );
  }
  if (waiting) await closeApproval(tx, waiting, "superseded", `A later investigation concluded ${proposal.verdict}.`);

  const { thread_id, model_id } = run;
  const { champion_version } = model;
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

/** The model may have moved on while the agent was reasoning. */
async function findReasonNotToAsk(tx: Tx, model: Model, run: Investigation, proposal: Request): Promise<string | null> {
  const { cause } = run;
  if (model.state === "archived") return "The model has been archived.";
  const { problem, action } = proposal;
  const isAsked = ({ id, question }: Problem & { id: number }): boolean => id === problem?.id && question === action;
  if (problem && !(await listOpenProblems(tx, model.id)).some(isAsked)) return "The problem has moved on since.";
  // A fault in the rows is one whichever version scores them.
  if (model.champion_version !== run.champion_version && topicOf(model, proposal) !== "data") {
    return `The champion has changed, and is now version ${model.champion_version}.`;
  }
  if (cause.kind === "challenger" && (await findContender(tx, model))?.version !== cause.version) {
    return `Version ${cause.version} is no longer the challenger.`;
  }
  // What a person asked for, or what follows from their approval, still comes back to them.
  const isUnprompted = ["check", "labels", "alert"].includes(cause.kind);
  if (model.state === "paused" && isUnprompted) return "The model is paused.";
  const { snoozed_until: until } = model;
  return until && until > tx.now && isUnprompted ? `The model is snoozed until ${minuteOf(until)}.` : null;
}

/** Whether a waiting question stands for this one too. Each promotion is about its own challenger. */
function covers({ proposal: asked, cause }: Investigation, { action, concern, version }: Request): boolean {
  if (version !== undefined) return asked?.action === action && asked.version === version;
  // A waiting challenger is the answer to harm, and would be dismissed if its question were pushed aside.
  if (asked?.action === "promote" || cause.kind === "request") return action === "retrain" || action === "acknowledge";
  if (asked?.action !== action) return false;
  return action !== "acknowledge" || !concern || concern.kind === asked.concern?.kind;
}

export function topicOf({ kind }: Model, proposal: Proposal | null): Topic {
  const isOfRows = kind === "tabular" && ["broken_data", "incident"].includes(proposal?.concern?.kind ?? "");
  return proposal?.problem?.topic ?? (isOfRows ? "data" : "model");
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

export async function refreshProposal(tx: Tx, waiting: Investigation, proposal: Proposal): Promise<void> {
  await tx.db
    .update(investigations)
    .set({ proposal, check_id: waiting.check_id })
    .where(eq(investigations.id, waiting.id));
  await appendEvent(tx, waiting, { type: "proposed", proposal });
}

async function join(tx: Tx, run: Investigation, waiting: Investigation, proposal: Proposal): Promise<void> {
  await appendEvent(tx, waiting, { type: "noted", text: `A later alert joined this one. ${run.cause.summary}` });
  // A person decides on the newest evidence, and a slower run about older rows has none.
  const isNewer = run.cause.kind !== "request" && (run.check_id ?? 0) >= (waiting.check_id ?? 0);
  if (isNewer && waiting.status === "awaiting_approval" && waiting.proposal?.action === proposal.action) {
    // A questionnaire is asked once for a page, so its result stays.
    const isOpinion = ({ label }: Figure): boolean => label === SECOND_OPINION;
    const figures = [
      ...waiting.proposal.figures.filter(isOpinion),
      ...proposal.figures.filter((each) => !isOpinion(each)),
    ];
    await refreshProposal(tx, { ...waiting, check_id: run.check_id }, { ...proposal, figures });
  }
  const joined =
    waiting.status === "awaiting_approval" ? "approval that is already waiting" : "retrain that is under way";
  const outcome = `Joined the ${joined} for this model.`;
  await finishRun(tx, run, { proposal, outcome, joined_to: waiting.thread_id });
}
