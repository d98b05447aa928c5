import { eq } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { describeSettingChanges, headlineOf, type ProbeReport } from "@/lib/core/answers/probes";
import { MOST_FAILED_SHARE } from "@/lib/core/answers/report";
import { DriftpenError } from "@/lib/core/errors";
import { supersedeApproval } from "@/lib/features/deciding/approvals/supersede";
import { openInvestigation } from "@/lib/features/deciding/investigations/open";
import type { Context, Reader } from "@/lib/platform/context";
import { probeRuns } from "@/lib/platform/db/schema/llms";
import { type Tx, write } from "@/lib/platform/db/write";
import { adoptBaseline, fillBaseline } from "./baseline";
import { endProbeRun, insertCheck } from "./end";
import { listServedBy, readAnswers, readSideBySide } from "./queries/answers";
import { getProbeRun, listUnanswered, measureProgress, type ProbeRun, slotsOf } from "./queries/runs";
import { noteOutage } from "./resume";
import { PERMISSIONS } from "./start";

type Step = (tx: Tx) => Promise<void>;

/**
 * Judges the round that a run is in. The run comes back completed, or still running with a second round to ask.
 * Throws while too many answers are missing, with `failure`, the last call's, as the cause.
 */
export async function finishRound(ctx: Context, runId: number, failure?: DriftpenError): Promise<ProbeRun> {
  const run = await getProbeRun(ctx, runId);
  permit(ctx, PERMISSIONS[run.kind]);
  if (run.status !== "running") return run;
  const [missing, calls] = [(await listUnanswered(ctx, run)).length, slotsOf(run).length];
  if (missing > MOST_FAILED_SHARE * calls) {
    const { code = "unavailable", message = "" } = failure ?? {};
    if (code !== "rate_limited") await write(ctx, (tx) => noteOutage(tx, run));
    throw new DriftpenError(
      code,
      `${missing} of ${calls} calls have no answer, so nothing was scored. ${message}`.trim(),
    );
  }

  const step: Step = run.kind === "baseline" ? (tx) => completeBaseline(tx, run) : await judge(ctx, run);
  return write(ctx, async (tx) => {
    const { status, confirming } = await getProbeRun(tx, runId);
    // It may have been cancelled, or moved on by another caller, while the test ran.
    if (status === "running" && Boolean(confirming) === Boolean(run.confirming)) await step(tx);
    return getProbeRun(tx, runId);
  });
}

async function judge(ctx: Context, run: ProbeRun): Promise<Step> {
  const first = (await readSideBySide(ctx, run, 1)).map((prompt) => ({
    ...prompt,
    failed: { baseline: 0, current: run.sampling.samples - prompt.current.length },
  }));
  const { confirming } = run;
  const fresh =
    confirming && (await readAnswers(ctx, run, 2)).map((answers, i) => (confirming.includes(i) ? answers : null));
  const judgement = await ctx.compute("judgeRounds", { first, fresh });
  if ("ask_again" in judgement) {
    return async (tx) => {
      await tx.db.update(probeRuns).set({ confirming: judgement.ask_again }).where(eq(probeRuns.id, run.id));
    };
  }
  const { calls, answered } = await measureProgress(ctx, run);
  const { report, ...rounds } = judgement;
  const causes = await findCauses(ctx, run);
  return (tx) => completeCheck(tx, run, { ...report, ...rounds, causes, unanswered: calls - answered });
}

async function findCauses(ctx: Reader, run: ProbeRun): Promise<string[]> {
  const baseline = await getProbeRun(ctx, run.baseline_run_id ?? run.id);
  const causes = describeSettingChanges(baseline.sampling, run.sampling);
  const [before, now] = [await listServedBy(ctx, baseline), await listServedBy(ctx, run)].map((names) =>
    names.join(", "),
  );
  const isSilentSwap = before && now && before !== now && baseline.sampling.model === run.sampling.model;
  return isSilentSwap ? [...causes, `the answers came from ${now}, and the baseline's from ${before}`] : causes;
}

async function completeBaseline(tx: Tx, run: ProbeRun): Promise<void> {
  await endProbeRun(tx, run, { status: "completed" });
  await adoptBaseline(tx, run);
}

async function completeCheck(tx: Tx, run: ProbeRun, report: ProbeReport): Promise<void> {
  const { status, score, answers } = report;
  const check_id = await insertCheck(tx, run, { status, rows: answers.current, drift: score });
  const cause = { kind: "check", summary: `${headlineOf(report)}.` } as const;
  const isNews = status === "drifted" && run.confirms_thread_id === null;
  const thread_id = isNews ? await openInvestigation(tx, { name: run.model_name }, cause) : null;
  if (status === "stable") {
    const why = "A later check found the baseline's answers again.";
    // An outside alert may be about what the probes do not ask.
    await supersedeApproval(
      tx,
      { id: run.model_id },
      why,
      ({ cause, approval }) => cause.kind === "check" || approval?.action === "accept_baseline",
    );
    await fillBaseline(tx, run, report);
  }
  await endProbeRun(tx, run, { status: "completed", check_id, thread_id, report });
}
