import { z } from "zod";
import { permit } from "@/lib/core/access";
import { TimeZone, Windowing } from "@/lib/core/schedules/schedule";
import { checkWaiting } from "@/lib/features/deciding/take-check";
import { rescoreInTurn } from "@/lib/features/deciding/take-labels";
import { flushBuffer } from "@/lib/features/intake/buffer/flush";
import { pullFeeds } from "@/lib/features/intake/feeds/pull";
import { listClusterWindows } from "@/lib/features/intake/queries/feeds";
import { requireReference } from "@/lib/features/intake/queries/files";
import { gatherWaitingFiles } from "@/lib/features/intake/recut";
import { getTabularModel } from "@/lib/features/intake/store";
import { fileCalls } from "@/lib/features/intake/take-telemetry";
import type { Check } from "@/lib/features/judging/queries/checks";
import { checkLlm } from "@/lib/features/llms/check";
import { getModel, type Model, requireUnarchived } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { awaitBackfill, readBackfill, startBackfill } from "./backfill";
import { requireCuttable } from "./due-windows";

export interface CheckOutcome {
  /** Null when no row was waiting. */
  check: Check | null;
  thread_id: string | null;
}

export const CheckInput = z.strictObject({
  window: Windowing.optional(),
  /** Left out, it is that of the model's schedule, or else UTC. */
  time_zone: TimeZone.optional(),
});

/** Checks the rows since the last check, as one window or as many, and opens an investigation if there is cause. */
export async function runCheck(
  ctx: Context,
  name: string,
  { window = { by: "arrival" }, time_zone }: z.output<typeof CheckInput> = {},
): Promise<CheckOutcome> {
  permit(ctx, "ingest");
  // Or else the windows that it has still to check would become one.
  await awaitBackfill(ctx, name);
  let model = await getModel(ctx, name);
  requireCuttable(model, window);
  if (model.kind === "llm") return checkLlm(ctx, name);
  requireUnarchived(model);
  await requireReference(ctx, model);
  await fileCalls(ctx, { model_name: name });
  await pullFeeds(ctx, model);
  await flushBuffer(ctx, model);
  const summarised = await checkClusterWindows(ctx, model);
  if (window.by !== "arrival") {
    const openedByLabels = await rescoreInTurn(ctx, { model_name: name });
    if (await startBackfill(ctx, model, { window, time_zone })) return readBackfill(ctx, model);
    return { check: summarised?.check ?? null, thread_id: summarised?.thread_id ?? openedByLabels };
  }
  for (;;) {
    const files = await gatherWaitingFiles(ctx, model);
    const openedByLabels = await rescoreInTurn(ctx, { model_name: name });
    model = await getTabularModel(ctx, name);
    if (files.length === 0)
      return { check: summarised?.check ?? null, thread_id: summarised?.thread_id ?? openedByLabels };
    const outcome = await checkWaiting(ctx, model, { files });
    if (outcome) return outcome;
  }
}

/** A summary describes one file, so these are checked one by one, before other files are merged. Gives the last. */
export async function checkClusterWindows(ctx: Context, model: Model): ReturnType<typeof checkWaiting> {
  let outcome: Awaited<ReturnType<typeof checkWaiting>> = null;
  for (;;) {
    const [window, later] = await listClusterWindows(ctx, model);
    if (!window) return outcome;
    const waiting = { files: [window.file], period: window.period ?? undefined, isBacklog: later !== undefined };
    outcome = (await checkWaiting(ctx, await getModel(ctx, model.name), waiting)) ?? outcome;
  }
}
