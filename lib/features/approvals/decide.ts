import { z } from "zod";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { DECISIONS } from "@/lib/core/runs/proposal";
import { STATUS_AFTER } from "@/lib/core/runs/run";
import { getInvestigation } from "@/lib/features/investigations/queries";
import type { Context } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";
import { closeApproval } from "./close";
import type { Approval } from "./queries";

export const DecisionInput = z.object({
  thread_id: z.string().min(1).max(200),
  decision: z.enum(DECISIONS),
  note: z.string().trim().max(2000).nullish(),
});

/** Approves or rejects a proposal. Repeating the decision that won does nothing; any other is told who decided. */
export function decideApproval(ctx: Context, input: z.output<typeof DecisionInput>): Promise<void> {
  permit(ctx, "decide");
  return write(ctx, async (tx) => {
    const run = await getInvestigation(tx, input.thread_id);
    if (!run.approval) throw new DriftpenError("conflict", "This run has not asked for an approval.");
    if (await closeApproval(tx, run, input.decision, input.note || null)) return;
    if (run.approval.status !== STATUS_AFTER[input.decision]) {
      throw new DriftpenError("conflict", describeClosed(run.approval));
    }
  });
}

function describeClosed({ status, decided_by, decided_at, channel, note }: Approval): string {
  return status === "approved" || status === "rejected"
    ? `This was already ${status} by ${decided_by} (${channel}) at ${decided_at}.`
    : `This approval is ${status}, since ${decided_at}. ${note ?? ""}`.trim();
}
