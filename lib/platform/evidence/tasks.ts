// The heavy part of each of the agent's tools, for a compute thread.

import type { GateSettings } from "@/lib/core/gate/settings";
import { estimateLatest } from "@/lib/core/triage/estimate";
import type { Evidence, FeatureStats } from "@/lib/core/triage/evidence";
import { explain } from "@/lib/core/triage/explain";
import { readPerformance } from "@/lib/core/triage/performance";
import { compareSuccession } from "@/lib/core/triage/succession";
import { runTrial } from "@/lib/core/triage/trial";
import { loadHistory } from "@/lib/platform/rows/load-history";
import type { HistoryPlan } from "@/lib/platform/rows/plan";
import { readModel } from "@/lib/platform/rows/read-model";

export async function findPerformance(plan: HistoryPlan): Promise<Evidence["performance"]> {
  return readPerformance(await loadHistory(plan));
}

export async function findEstimate(plan: HistoryPlan): Promise<Evidence["estimate"]> {
  return estimateLatest(await loadHistory(plan));
}

export async function findTrial({
  plan,
  gate,
}: {
  plan: HistoryPlan;
  gate?: GateSettings;
}): Promise<Evidence["trial"]> {
  return runTrial(await loadHistory(plan), gate);
}

export async function findExplanation(input: {
  plan: HistoryPlan;
  inputs: FeatureStats;
}): Promise<Evidence["explanation"]> {
  return explain(await loadHistory(input.plan), input.inputs);
}

/** `artifact` is the predecessor's model file, where the built-in learner made it. */
export async function findSuccession(input: {
  plan: HistoryPlan;
  artifact: string | null;
}): Promise<Evidence["succession"]> {
  const predecessor = input.artifact ? await readModel(input.artifact) : null;
  return compareSuccession(await loadHistory(input.plan), predecessor);
}
