import { isDeepStrictEqual } from "node:util";
import { permit } from "@/lib/core/access";
import type { Sampling } from "@/lib/core/answers/probes";
import type { Question } from "@/lib/core/answers/questions";
import { canReachSignificance } from "@/lib/core/answers/score";
import { DriftpenError } from "@/lib/core/errors";
import { counted } from "@/lib/core/words";
import { requireUnarchived } from "@/lib/features/models/queries/models";
import { HOUR, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { probeRuns } from "@/lib/platform/db/schema/llms";
import { type Tx, write } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { isVendor, type Provider } from "@/lib/platform/llm/providers";
import { endProbeRun } from "./end";
import { providerOf } from "./providers";
import { getLlm, type LlmModel } from "./queries/llms";
import { findProbeRun, getProbeRun, type ProbeRun } from "./queries/runs";
import { resumeProbeRun } from "./resume";

/** A run that is still under way after this long gives way to a new one. */
const STALE_MS = 6 * HOUR;

export const PERMISSIONS = { baseline: "manage", check: "ingest" } as const;

/**
 * Starts a baseline or a check, or gives the same one if it is under way. A job asks the model's provider. For
 * `client`, nothing is asked: the caller brings the answers, with `listUnanswered`, `storeAnswers` and `finishRound`.
 */
export function startProbeRun(
  ctx: Context,
  name: string,
  kind: ProbeRun["kind"],
  answeredBy: "provider" | "client" = "provider",
): Promise<ProbeRun> {
  permit(ctx, PERMISSIONS[kind]);
  return write(ctx, async (tx) => {
    const llm = await getLlm(tx, name);
    const { run, isNew } = await openProbeRun(tx, llm, kind, answeredBy === "client" ? null : providerOf(ctx, llm));
    if (isNew && answeredBy === "provider") await enqueueJob(tx, "probe", { run_id: run.id }, { model_name: name });
    return run;
  });
}

async function openProbeRun(
  tx: Tx,
  llm: LlmModel,
  kind: ProbeRun["kind"],
  provider: Provider | null,
): Promise<{ run: ProbeRun; isNew: boolean }> {
  requireUnarchived(llm);
  const plan = {
    kind,
    questions: await questionsFor(tx, llm, kind),
    sampling: samplingOf(llm, provider),
    baseline_run_id: kind === "check" ? llm.baseline_run_id : null,
  };
  const last = await findProbeRun(tx, llm);
  const isRecent = last !== undefined && last.created_at > shiftTime(tx.now, -STALE_MS);
  const isRepeat = isRecent && isDeepStrictEqual(JSON.parse(JSON.stringify({ ...last, ...plan })), last);
  if (last?.status === "running") {
    // A provider's run is taken up by its own job.
    if (isRepeat) return { run: provider ? last : await resumeProbeRun(tx, last.id), isNew: false };
    if (isRecent && last.sampling.provider !== null) {
      throw new DriftpenError("conflict", `A ${last.kind} of "${llm.name}" is under way. Wait for it, or cancel it.`);
    }
    await endProbeRun(tx, last, { status: "cancelled" });
  }

  const [{ id }] = await tx.db
    .insert(probeRuns)
    .values({ ...plan, model_id: llm.id, status: "running", created_at: tx.now })
    .returning({ id: probeRuns.id });
  await audit(tx, "probes.started", llm.name, { run_id: id, kind });
  return { run: await getProbeRun(tx, id), isNew: true };
}

/** A check asks its baseline's questions, and holds them to the answers that are expected now. */
export async function questionsFor(tx: Tx, llm: LlmModel, kind: ProbeRun["kind"]): Promise<Question[]> {
  if (kind === "check") {
    if (llm.baseline_run_id === null)
      throw new DriftpenError("conflict", `"${llm.name}" has no baseline yet. Make one first.`);
    const edited = new Map(llm.questions.map((question) => [question.prompt, question]));
    return (await getProbeRun(tx, llm.baseline_run_id)).questions.map((asked) => edited.get(asked.prompt) ?? asked);
  }
  if (canReachSignificance(llm.questions.map(() => ({ baseline: llm.samples, current: llm.samples }))))
    return llm.questions;
  const budget = `${counted(llm.questions.length, "question")} with ${counted(llm.samples, "sample")} each`;
  throw new DriftpenError(
    "conflict",
    `${budget} could never show a change. Generate or add questions: 20 is a good number.`,
  );
}

function samplingOf(
  { system_prompt, temperature, max_tokens, samples }: LlmModel,
  provider: Provider | null,
): Sampling {
  const model = provider && isVendor(provider) ? provider.model : null;
  return { provider: provider?.name ?? null, model, system_prompt, temperature, max_tokens, samples };
}
