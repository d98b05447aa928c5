import type { RunEvent } from "@/lib/core/runs/events";
import type { Action, Proposal } from "@/lib/core/runs/proposal";

/** Where a run stands, read from its events alone, so that a stream keeps a whole page current. */
export interface Standing {
  model_name: string;
  proposal?: Proposal;
  /** What it waits to be allowed to do, while it waits. */
  asking?: Action;
  decided?: Extract<RunEvent, { type: "decided" }>;
  outcome?: string;
}

export function standingOf(events: RunEvent[]): Standing {
  const proposal = events.findLast((event) => event.type === "proposed")?.proposal;
  const decided = events.find((event) => event.type === "decided");
  const waits = !decided && events.some((event) => event.type === "parked");
  return {
    model_name: events.find((event) => event.type === "run_started")?.model_name ?? "",
    proposal,
    asking: waits ? (proposal?.action ?? "acknowledge") : undefined,
    decided,
    outcome: events.find((event) => event.type === "finished")?.outcome,
  };
}
