import { findModel } from "@/lib/features/models/queries";
import type { Context } from "@/lib/platform/context";
import { playLlm, SAMPLE_LLM } from "./llm";
import { playScenario } from "./play";
import { HARMLESS_DRIFT, PIPELINE_FAULT, REAL_HARM } from "./scenarios";

/** Adds each sample model whose name is free, so that a second start adds nothing. */
export async function loadSample(ctx: Context): Promise<void> {
  for (const scenario of [HARMLESS_DRIFT, PIPELINE_FAULT, REAL_HARM]) {
    if (!(await findModel(ctx, scenario.model.name))) await playScenario(ctx, scenario);
  }
  if (!(await findModel(ctx, SAMPLE_LLM))) await playLlm(ctx);
}
