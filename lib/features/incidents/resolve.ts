import { eq } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { incidents } from "@/lib/platform/db/schema/incidents";
import { write } from "@/lib/platform/db/write";
import type { Incident } from "./queries";

export function resolveIncident(ctx: Context, id: number): Promise<Incident> {
  permit(ctx, "decide");
  return write(ctx, async (tx) => {
    const incident = await tx.db.select().from(incidents).where(eq(incidents.id, id)).get();
    if (!incident) throw new DriftpenError("not_found", `There is no incident ${id}.`);
    if (incident.resolved_at) return incident;
    await tx.db.update(incidents).set({ resolved_at: tx.now }).where(eq(incidents.id, id));
    await audit(tx, "incident.resolved", incident.model_name, { incident_id: id });
    return { ...incident, resolved_at: tx.now };
  });
}
