import { isNull } from "drizzle-orm";
import type { Page, PageQuery } from "@/lib/core/paging";
import type { Incident } from "@/lib/features/incidents/queries";
import type { Reader } from "@/lib/platform/context";
import { readPage } from "@/lib/platform/db/page";
import { incidents } from "@/lib/platform/db/schema/incidents";

export function listOpenIncidents({ db }: Reader, query: PageQuery): Promise<Page<Incident>> {
  return readPage(db.select().from(incidents).$dynamic(), incidents.id, query, isNull(incidents.resolved_at));
}
