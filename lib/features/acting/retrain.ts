import { NO_TRAINER } from "@/lib/core/investigations/proposal";
import { onsetsOf } from "@/lib/core/triage/signals";
import type { Refusal } from "@/lib/core/triage/training";
import { gateFigures } from "@/lib/core/versions/gate-figures";
import { counted } from "@/lib/core/words";
import { finishStep, startStep } from "@/lib/features/deciding/investigations/events";
import { finishRun } from "@/lib/features/deciding/investigations/finish";
import { takeUpRun } from "@/lib/features/deciding/investigations/take-up";
import { applyEvent } from "@/lib/features/deciding/problems";
import { getInvestigation, type Investigation } from "@/lib/features/deciding/queries/investigations";
import { isAnyHeld, readFacts } from "@/lib/features/deciding/queries/problems";
import { rescoreInTurn } from "@/lib/features/deciding/take-labels";
import { flushLabels } from "@/lib/features/intake/buffer/flush";
import { storeReference } from "@/lib/features/intake/move-reference";
import { planTraining } from "@/lib/features/intake/queries/plans";
import { findLatestCheck } from "@/lib/features/judging/queries/checks";
import { describeModel, findChampion, getModel, type Model } from "@/lib/features/models/queries/models";
import { insertVersion, updateVersion } from "@/lib/features/models/versions";
import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "@/lib/platform/db/write";
import { discardFiles } from "@/lib/platform/files";
import { findLapse, whileAuthorised } from "./authority";
import { admitChallenger, referToPerson } from "./challenger";
import { promote } from "./promote";
import { findNamesake } from "./register";
import { type Challenger, trainWithLearner, trainWithTrainer } from "./train";
import { isTraining } from "./training-log";
import { watching } from "./watch";

/** The job of an approved `retrain`. Nothing counts until its one commit, so after a crash it simply starts again. */
export async function retrain(
  ctx: Context,
  { thread_id }: { thread_id: string },
  { stopping }: { stopping: AbortSignal },
): Promise<void> {
  const run = await takeUpRun(ctx, thread_id);
  if (!(await isTraining(ctx, run))) return;
  if (!(await whileAuthorised(ctx, run, (tx) => startStep(tx, run, "train")))) return;

  // Labels may have come whose own job is still waiting.
  await flushLabels(ctx, run);
  await rescoreInTurn(ctx, run);
  const model = await getModel(ctx, run.model_name);
  const trained = await watching(ctx, stopping, thread_id, (signal) => train(ctx, run, model, signal)).catch(
    async (error) => {
      // A cancelled trainer has not failed.
      const lapse = await findLapse(ctx, thread_id);
      if (!lapse) throw error;
      return { refusal: lapse };
    },
  );
  if ("refusal" in trained) return write(ctx, (tx) => decline(tx, run, trained));

  let kept = false;
  await whileAuthorised(ctx, run, async (tx, current) => {
    kept = !(await isAnyHeld(tx, trained.window_ids));
    const refusal = "An incident was reported meanwhile, and covers rows that the challenger was given.";
    await (kept ? conclude(tx, run, current, trained) : decline(tx, run, { refusal }));
  });
  if (!kept) await discardFiles(ctx, [trained.artifact, trained.reference?.path ?? []].flat());
}

async function train(
  ctx: Context,
  run: Investigation,
  model: Model,
  signal: AbortSignal,
): Promise<Challenger | Refusal> {
  if (model.outgoing_version !== null) {
    const champion = `Version ${model.champion_version}`;
    return { refusal: `${champion} is not confirmed live, so no logged prediction is known to be the champion's.` };
  }
  // The newest check, not the run's own: more labels may have come while the approval waited.
  const check = await findLatestCheck(ctx, model);
  const plan = check && (await planTraining(ctx, model, check.id));
  if (!check || !plan) return { refusal: "The model has no checked rows with labels." };
  const assignment = { run, model, plan, signal, onsets: onsetsOf(await readFacts(ctx, model, check)) };
  if (model.trainer) return trainWithTrainer(ctx, assignment);
  if (run.lacks_trainer) return { refusal: NO_TRAINER };
  return trainWithLearner(ctx, assignment);
}

async function decline(tx: Tx, run: Investigation, { refusal }: Refusal): Promise<void> {
  if (await isTraining(tx, await getInvestigation(tx, run.thread_id))) {
    await finishStep(tx, run, "train", refusal, null);
  }
  await finishRun(tx, run, { outcome: `Not retrained. ${refusal}` });
}

async function conclude(
  tx: Tx,
  run: Investigation,
  model: Model,
  { judgement, metric, check_ids, window_ids, reference, ...made }: Challenger,
): Promise<void> {
  const { decision, reason } = judgement;
  // Hours of training are not thrown away for a name.
  const namesake = made.label && findNamesake(await describeModel(tx, model.name), made.label);
  const renamed = namesake ? ` It has no label, since "${made.label}" is already version ${namesake.version}.` : "";
  const fields = {
    ...made,
    label: namesake ? null : made.label,
    thread_id: run.thread_id,
    performance: judgement.challenger,
    reference_id: reference && (await storeReference(tx, model, reference)),
  };
  const challenger =
    decision === "reject"
      ? await insertVersion(tx, model, { ...fields, stage: "rejected" })
      : await admitChallenger(tx, model, fields);

  const { version, origin } = challenger;
  const { training_rows } = made;
  const trained = { version, origin, training_rows, holdout_rows: judgement.challenger.rows };
  await finishStep(
    tx,
    run,
    "train",
    `Trained version ${version} on ${counted(training_rows, "row")}.${renamed}`,
    trained,
  );
  await startStep(tx, run, "compare");
  await finishStep(tx, run, "compare", reason, { ...judgement, metric, version });

  if (decision === "promote") return promote(tx, run, model, challenger);
  await spendLedger(tx, model, made.trained_through_check);
  if (decision === "reject") return finishRun(tx, run, { outcome: `Version ${version} was not promoted. ${reason}` });
  const trade = `Version ${version} is a trade-off. ${reason}`;
  await referToPerson(tx, model, challenger, trade, gateFigures(metric, judgement));
  await finishRun(tx, run, { outcome: `${trade} It waits for a person's decision.` });
}

/** What waiting had cost has been put to a challenger, so another is proposed only on new evidence. */
async function spendLedger(tx: Tx, model: Model, ledger_after_check: number | null): Promise<void> {
  const champion = await findChampion(tx, model);
  if (champion) await updateVersion(tx, champion, { ledger_after_check });
  await applyEvent(tx, model, "model", { type: "tried" });
}
