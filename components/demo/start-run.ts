import { messagesOf } from "@/components/run/follow";
import { DriftpenError } from "@/lib/core/errors";
import type { Client } from "@/lib/surfaces/library/client";

/** Has the agent investigate a model, unless it already waits for a decision on it. `show` is told which run to watch. */
export async function startRun(api: Client, model: string, show: (threadId: string) => void): Promise<void> {
  const { approvals } = await api("GET /api/approvals", { query: { model, status: "pending" } });
  if (approvals.length > 0) return show(approvals[0].thread_id);

  const response = await api("POST /api/diagnose/stream", { body: { drift_report: { model_name: model } } });
  for await (const { event, data } of messagesOf(response)) {
    const body = JSON.parse(data);
    if (event === "error") throw new DriftpenError(body.error.code, body.error.message);
    // `done` names another run if this one joined an approval that opened meanwhile.
    if (event === "start" || event === "done") show(body.thread_id);
  }
}
