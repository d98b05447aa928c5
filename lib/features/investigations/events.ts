import { sql } from "drizzle-orm";
import type { RunEventBody } from "@/lib/core/runs/events";
import { runEvents } from "@/lib/platform/db/schema/investigations";
import type { Tx } from "@/lib/platform/db/write";
import type { Investigation } from "./queries";

type RunKey = Pick<Investigation, "id" | "thread_id">;

/** Announced with each of a run's events. */
export function topicOf(threadId: string): string {
  return `run:${threadId}`;
}

export async function appendEvent(tx: Tx, run: RunKey, body: RunEventBody): Promise<void> {
  const seq = sql`(select coalesce(max(seq), 0) + 1 from ${runEvents} where investigation_id = ${run.id})`;
  await tx.db.insert(runEvents).values({ investigation_id: run.id, seq, at: tx.now, body });
  tx.announce(topicOf(run.thread_id));
}
