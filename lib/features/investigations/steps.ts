import type { ActionStep } from "@/lib/core/runs/run";
import type { Tx } from "@/lib/platform/db/write";
import { appendEvent } from "./events";
import type { Investigation } from "./queries";

export function startStep(tx: Tx, run: Investigation, step: ActionStep): Promise<void> {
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
