import { and, eq, isNull, type SQL } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { Context, Reader } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { incidents } from "@/lib/platform/db/schema/incidents";
import { type Tx, write } from "@/lib/platform/db/write";
import { notifyOfIncidents } from "./notify";
import type { Incident } from "./queries/incidents";

export type NewIncident = Pick<Incident, "kind" | "source" | "description" | "severity" | "model_name"> & {
  /** Names the cause, as in "source:warehouse". While an incident with this key is open, a repeat joins it. */
  key?: string;
};

export async function recordIncident(tx: Tx, incident: NewIncident): Promise<Incident> {
  const open = incident.key && (await tx.db.select().from(incidents).where(isOpenWith(incident.key)).get());
  const stored = await (open ? repeat(tx, open, incident) : insert(tx, incident));
  if (stored.severity === "high" && !stored.announced_at) await notifyOfIncidents(tx);
  return stored;
}

/** Resolves the open incident with this key, if there is one, now that its cause has cleared. */
export async function clearIncident(tx: Tx, key: string): Promise<void> {
  const [cleared] = await tx.db.update(incidents).set({ resolved_at: tx.now }).where(isOpenWith(key)).returning();
  if (cleared) await audit(tx, "incident.cleared", cleared.model_name, { incident_id: cleared.id });
}

export async function isIncidentOpen({ db }: Reader, key: string): Promise<boolean> {
  return (await db.$count(incidents, isOpenWith(key))) > 0;
}

function isOpenWith(key: string): SQL | undefined {
  return and(eq(incidents.key, key), isNull(incidents.resolved_at));
}

async function insert(tx: Tx, incident: NewIncident): Promise<Incident> {
  const [stored] = await tx.db
    .insert(incidents)
    .values({ ...incident, created_at: tx.now, last_seen_at: tx.now })
    .returning();
  await audit(tx, "incident.recorded", stored.model_name, { incident_id: stored.id, source: stored.source });
  return stored;
}

async function repeat(tx: Tx, open: Incident, { description, severity }: NewIncident): Promise<Incident> {
  const worst = open.severity === "high" ? open.severity : severity;
  const [stored] = await tx.db
    .update(incidents)
    .set({ description, severity: worst, occurrences: open.occurrences + 1, last_seen_at: tx.now })
    .where(eq(incidents.id, open.id))
    .returning();
  return stored;
}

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
