import type { ComponentType } from "react";
import { ProbeEvidence } from "@/components/llm/ProbeEvidence";
import type { ToolName } from "@/lib/agent/tools/call";
import type { ActionStep } from "@/lib/core/runs/run";
import { GateComparison } from "./GateComparison";

export interface View {
  title: string;
  /** Without one, the result shows as a list. */
  Chart?: ComponentType<{ result: never }>;
}

/** How each tool's and each step's result is shown. One that is not here goes by its name, as a list. */
export const VIEWS: Partial<Record<ToolName | ActionStep, View>> = {
  get_recent_runs: { title: "What was decided before?" },
  get_model_registry: { title: "Which version is serving?" },
  get_pipeline_incidents: { title: "Is the pipeline well?" },
  get_probe_results: { title: "What changed in the answers?", Chart: ProbeEvidence },
  train: { title: "The challenger" },
  compare: { title: "Is the challenger better?", Chart: GateComparison },
  promote: { title: "The promotion" },
};
