import type { Action, Proposal } from "@/lib/core/investigations/proposal";
import type { Cutting } from "@/lib/core/schedules/schedule";
import type { Delivery, Notice } from "@/lib/platform/channels/message";

/** Every kind of job, with its payload. A feature starts a later one by naming its job here, not by importing it. */
export interface JobPayloads {
  chore: { name: string };
  announce: Notice;
  deliver: Delivery;
  check: { model_name: string };
  /** Checks a model's waiting rows as many windows. */
  backfill: Cutting & { model_name: string };
  /** Removes a model whose process died while it was creating it. */
  abandon_model: { model_name: string };
  /** Reads a model's feeds between the runs of its schedule. */
  pull: { model_name: string };
  rescore: { model_name: string };
  rework: { model_name: string };
  index_names: { model_name: string };
  flush_labels: { model_name: string };
  /** Makes a batch of the calls that telemetry has brought. */
  file_calls: { model_name: string };
  merge_labels: { model_name: string };
  /** Withdraws the questions about a champion that logged rows have shown to be replaced. */
  withdraw_moot: { model_name: string };
  investigate: { thread_id: string };
  resume: { thread_id: string };
  retrain: { thread_id: string };
  accept_baseline: { thread_id: string };
  promote: { thread_id: string };
  rollback: { thread_id: string };
  /** `thread_id` is the run that ends with it, if one does. */
  deploy: { model_name: string; version: number; action: "promote" | "rollback"; key: string; thread_id?: string };
  /** Asks an application's questionnaire, and then pages with this proposal about its traffic. */
  confirm_traffic: { thread_id: string; proposal: Proposal & { action: Action } };
  probe: { run_id: number };
  /** Starts a check of an LLM. */
  check_llm: { model_name: string };
  discard_files: { model_id: number };
}

export type JobKind = keyof JobPayloads;

export interface Lease {
  id: number;
  token: string;
}

export interface ClaimedJob<Kind extends JobKind = JobKind> {
  kind: Kind;
  payload: JobPayloads[Kind];
  model_name: string | null;
  /** Counts this one, and those that a crash cut short. */
  attempts: number;
  lease: Lease;
}

export const LEASE_MS = 30_000;

/** Announced whenever there may be a job to claim. */
export const JOBS_TOPIC = "jobs";

/** Failures of one kind of job for one model are one incident, until such a job succeeds. */
export function jobIncidentKey({ kind, model_name }: Pick<ClaimedJob, "kind" | "model_name">): string {
  return `job:${kind}:${model_name ?? ""}`;
}
