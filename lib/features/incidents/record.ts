import { audit } from "@/lib/platform/db/audit";
import { incidents } from "@/lib/platform/db/schema/incidents";
import type { Tx } from "@/lib/platform/db/write";
import type { Incident } from "./queries";

export type NewIncident = Pick<Incident, "kind" | "source" | "description" | "severity" | "model_name">;

export async function recordIncident(tx: Tx, incident: NewIncident): Promise<Incident> {
  const [stored] = await tx.db
    .insert(incidents)
    .values({ ...incident, created_at: tx.now })
    .returning();
  await audit(tx, "incident.recorded", stored.model_name, { incident_id: stored.id, source: stored.source });
  return stored;
}
