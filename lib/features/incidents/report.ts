import { createHash } from "node:crypto";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { SEVERITIES } from "@/lib/core/incidents";
import { getModel } from "@/lib/features/models/queries";
import type { Context } from "@/lib/platform/context";
import { write } from "@/lib/platform/db/write";
import type { Incident } from "./queries";
import { recordIncident } from "./record";

export const IncidentReport = z.object({
  source: z.string().trim().min(1).max(200),
  description: z.string().trim().min(1).max(10_000),
  severity: z.enum(SEVERITIES).default("high"),
  model_name: z.string().nullish(),
});

/** Takes word of a fault in the user's pipeline, which is where rows come from. */
export async function reportIncident(ctx: Context, report: z.output<typeof IncidentReport>): Promise<Incident> {
  permit(ctx, "ingest");
  const model = report.model_name ? await getModel(ctx, report.model_name) : null;
  const model_name = model?.name ?? null;
  // A pipeline that retries reports the same fault each time.
  const digest = createHash("sha256").update(JSON.stringify([model_name, report.source, report.description]));
  const key = `report:${digest.digest("hex")}`;
  return write(ctx, (tx) => recordIncident(tx, { ...report, kind: "ingestion", model_name, key }));
}
