// A page about live traffic gets a second opinion from the application's questionnaire, whose prompts never change.
import { sum } from "d3-array";
import { eq } from "drizzle-orm";
import { samplesToConfirm } from "@/lib/core/answers/confirm";
import { headlineOf } from "@/lib/core/answers/probes";
import { isDriftpenError } from "@/lib/core/errors";
import { SECOND_OPINION } from "@/lib/core/investigations/proposal";
import { counted } from "@/lib/core/words";
import { requestApproval } from "@/lib/features/deciding/approvals/request";
import { appendEvent } from "@/lib/features/deciding/investigations/events";
import { getInvestigation } from "@/lib/features/deciding/queries/investigations";
import { getModel } from "@/lib/features/models/queries/models";
import { MINUTE, SECOND } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { probeRuns } from "@/lib/platform/db/schema/llms";
import { type Tx, within, write } from "@/lib/platform/db/write";
import type { JobPayloads } from "@/lib/platform/jobs/job";
import { waitFor } from "@/lib/platform/signals";
import { topicOf } from "./end";
import { getLlm } from "./queries/llms";
import { findProbeRun, getProbeRun, type ProbeRun } from "./queries/runs";
import { LONGEST_PAUSE_MS } from "./resume";
import { questionsFor, startProbeRun } from "./start";

/** How long a page waits for the questionnaire: in all, and with no answer coming. */
const PATIENCE_MS = { in_all: 2 * MINUTE, in_silence: 20 * SECOND };

/** The run that speaks for an investigation, or why there is none. */
type Asking = { run_id: number } | { refusal: string };

/** The `confirm_traffic` job. It stands between the agent's proposal and its page, since the agent can ask no provider. */
export async function confirmTraffic(
  ctx: Context,
  { thread_id, proposal }: JobPayloads["confirm_traffic"],
  { stopping }: { stopping?: AbortSignal } = {},
): Promise<void> {
  const asking = await write(ctx, (tx) => ask(within(ctx, tx), tx, thread_id));
  if (!asking) return;
  if ("run_id" in asking) await awaitPatiently(ctx, asking.run_id, stopping);
  await write(ctx, async (tx) => {
    const [value, sentence] =
      "run_id" in asking
        ? opinionOf(await getProbeRun(tx, asking.run_id))
        : ["Not asked", `The questionnaire was not asked. ${asking.refusal}`];
    const figures = [{ label: SECOND_OPINION, value }, ...proposal.figures];
    const confirmed = { ...proposal, figures, rationale: `${proposal.rationale} ${sentence}` };
    const run = await getInvestigation(tx, thread_id);
    if (run.status !== "running") return;
    await appendEvent(tx, run, { type: "proposed", proposal: confirmed });
    await requestApproval(tx, thread_id, confirmed, { isConfirmed: true });
  });
}

/** Gives null if the investigation has been settled already. */
async function ask(ctx: Context, tx: Tx, threadId: string): Promise<Asking | null> {
  const run = await getInvestigation(tx, threadId);
  if (run.status !== "running") return null;
  const begun = await tx.db.select().from(probeRuns).where(eq(probeRuns.confirms_thread_id, threadId)).get();
  if (begun) return { run_id: begun.id };
  const { questionnaire } = (await getModel(tx, run.model_name)).settings;
  if (!questionnaire) return { refusal: "The model no longer names one." };
  try {
    const llm = await getLlm(tx, questionnaire.llm);
    const latest = await findProbeRun(tx, llm);
    if (latest?.status === "running" && latest.kind === "check") return { run_id: latest.id };
    const questions = await questionsFor(tx, llm, "check");
    const calls = sum(questions, (question) => llm.samples + samplesToConfirm(question, llm.samples));
    const cost = `${counted(calls, "call")}, and the budget is ${questionnaire.max_calls}`;
    if (calls > questionnaire.max_calls) return { refusal: `It may take ${cost}.` };
    const { id } = await startProbeRun(ctx, llm.name, "check");
    await tx.db.update(probeRuns).set({ confirms_thread_id: threadId }).where(eq(probeRuns.id, id));
    const text = `The questionnaire of "${llm.name}" is being asked, to confirm this. It takes at most ${cost}.`;
    await appendEvent(tx, run, { type: "noted", text });
    return { run_id: id };
  } catch (error) {
    if (!isDriftpenError(error)) throw error;
    return { refusal: error.message };
  }
}

/** It goes by stored times, so a restart does not begin the wait again. */
function awaitPatiently(ctx: Context, id: number, stopping?: AbortSignal): Promise<unknown> {
  return waitFor(ctx.signals, topicOf({ id }), async () => {
    stopping?.throwIfAborted();
    const { status, created_at, resumable_until } = await getProbeRun(ctx, id);
    const began = Date.parse(created_at);
    const heard = resumable_until ? Date.parse(resumable_until) - LONGEST_PAUSE_MS : began;
    const deadline = Math.min(began + PATIENCE_MS.in_all, heard + PATIENCE_MS.in_silence);
    return status !== "running" || +ctx.clock() >= deadline || null;
  });
}

function opinionOf({ model_name, status, report }: ProbeRun): [figure: string, sentence: string] {
  const subject = `The questionnaire of "${model_name}"`;
  if (status === "running") return ["No result in time", `${subject} had no result in time.`];
  if (!report || report.status === "insufficient_data") return ["No result", `${subject} ended with no result.`];
  return [report.status === "drifted" ? "Changed too" : "No change", `${subject} was asked. ${headlineOf(report)}.`];
}
