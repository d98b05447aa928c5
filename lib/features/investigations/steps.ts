import type { ActionStep } from "@/lib/core/runs/run";
import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "@/lib/platform/db/write";
import { appendEvent } from "./events";
import type { Investigation } from "./queries";

export function startStep(ctx: Context, run: Investigation, step: ActionStep): Promise<void> {
  return write(ctx, (tx) => enterStep(tx, run, step));
}

/** Starts a step within a commit that does more. */
export function enterStep(tx: Tx, run: Investigation, step: ActionStep): Promise<void> {
  return appendEvent(tx, run, { type: "step_started", step });
}

/** Goes in the commit that holds the step's effect, so that the sheet never shows what did not happen. */
export function finishStep(
  tx: Tx,
  run: Investigation,
  step: ActionStep,
  summary: string,
  result: unknown,
): Promise<void> {
  return appendEvent(tx, run, { type: "step_finished", step, summary, result });
}
