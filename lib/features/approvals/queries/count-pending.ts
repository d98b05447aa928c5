import { eq } from "drizzle-orm";
import type { Reader } from "@/lib/platform/context";
import { approvals } from "@/lib/platform/db/schema/investigations";

export async function countPendingApprovals({ db }: Reader): Promise<number> {
  return db.$count(approvals, eq(approvals.status, "pending"));
}
