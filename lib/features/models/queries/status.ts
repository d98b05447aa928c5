import { modelPath, runPath } from "@/lib/core/links";
import type { Condition } from "@/lib/core/models/condition";
import { findPendingApproval } from "@/lib/features/approvals/queries";
import { type Incident, listLiveIncidents } from "@/lib/features/incidents/queries";
import { getInvestigation, type Investigation, listInvestigations } from "@/lib/features/investigations/queries";
import { getModel, type Model } from "@/lib/features/models/queries";
import type { Check } from "@/lib/features/monitors/queries";
import type { ReadContext } from "@/lib/platform/context";
import { type ModelSummary, summariseModels } from "./summaries";

/** A model in a few fields, for a reader that pays by the word. */
export interface ModelOutline extends Pick<Model, "name" | "kind" | "description" | "metric" | "champion_version"> {
  condition: Condition;
  last_check: Pick<Check, "status" | "created_at" | "rows" | "drift" | "metric"> | null;
  link: string;
}

export interface RunOutline extends Pick<Investigation, "thread_id" | "status" | "created_at" | "outcome"> {
  cause: string;
  proposal: Investigation["proposal"];
  approval: Investigation["approval"];
  link: string;
}

export interface ModelStatus extends ModelOutline {
  last_investigation: RunOutline | null;
  awaiting_approval: RunOutline | null;
  incidents: Pick<Incident, "kind" | "description" | "created_at" | "resolved_at">[];
}

export function outlineModel({ model, condition, checks }: ModelSummary): ModelOutline {
  const { name, kind, description, metric, champion_version } = model;
  const [last_check = null] = checks
    .slice(-1)
    .map(({ status, created_at, rows, drift, metric }) => ({ status, created_at, rows, drift, metric }));
  return { name, kind, description, condition, champion_version, metric, last_check, link: modelPath(name) };
}

export function outlineRun(run: Investigation): RunOutline {
  const { thread_id, status, created_at, cause, proposal, approval, outcome } = run;
  return { thread_id, status, created_at, cause: cause.summary, proposal, approval, outcome, link: runPath(thread_id) };
}

export async function getModelStatus(ctx: ReadContext, name: string): Promise<ModelStatus> {
  const model = await getModel(ctx, name);
  const [summary] = await summariseModels(ctx, [model]);
  const [last] = (await listInvestigations(ctx, { model: name, limit: 1 })).items;
  const waiting = await findPendingApproval(ctx, model.id);
  return {
    ...outlineModel(summary),
    last_investigation: last ? outlineRun(last) : null,
    awaiting_approval: waiting ? outlineRun(await getInvestigation(ctx, waiting.thread_id)) : null,
    incidents: (await listLiveIncidents(ctx, name)).map(({ kind, description, created_at, resolved_at }) => ({
      kind,
      description,
      created_at,
      resolved_at,
    })),
  };
}
