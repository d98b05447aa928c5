import { count, eq, isNull, min, ne, sql } from "drizzle-orm";
import type { CheckStatus } from "@/lib/core/checks/report";
import { DriftpenError } from "@/lib/core/errors";
import type { Reader } from "@/lib/platform/context";
import { checks } from "@/lib/platform/db/schema/checks";
import { incidents } from "@/lib/platform/db/schema/incidents";
import { approvals } from "@/lib/platform/db/schema/investigations";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { models } from "@/lib/platform/db/schema/models";

export async function requireDatabase({ db }: Reader): Promise<void> {
  try {
    await db.select({ one: sql`1` }).from(jobs).limit(1);
  } catch (cause) {
    throw new DriftpenError("unavailable", "The database does not answer.", { cause });
  }
}

export async function countOpenWork({ db }: Reader): Promise<{ approvals: number; incidents: number }> {
  return {
    approvals: await db.$count(approvals, eq(approvals.status, "pending")),
    incidents: await db.$count(incidents, isNull(incidents.resolved_at)),
  };
}

/** A model's latest check. All but the name are null when it has had none. */
export interface ModelCheck {
  name: string;
  status: CheckStatus | null;
  drift: number | null;
  checked_at: string | null;
}

export function listLatestChecks({ db }: Reader): Promise<ModelCheck[]> {
  const latest = sql`(select max(id) from ${checks} as own where own.model_id = ${models.id})`;
  return db
    .select({ name: models.name, status: checks.status, drift: checks.drift, checked_at: checks.created_at })
    .from(models)
    .leftJoin(checks, eq(checks.id, latest))
    .where(ne(models.state, "archived"))
    .orderBy(models.name);
}

export function countJobs({ db }: Reader): Promise<{ kind: string; jobs: number; oldest: string | null }[]> {
  return db
    .select({ kind: jobs.kind, jobs: count(), oldest: min(jobs.created_at) })
    .from(jobs)
    .where(ne(jobs.kind, "chore"))
    .groupBy(jobs.kind);
}
