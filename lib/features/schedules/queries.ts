import { eq } from "drizzle-orm";
import type { Model } from "@/lib/features/models/queries";
import type { Reader } from "@/lib/platform/context";
import { schedules } from "@/lib/platform/db/schema/schedules";

export type Schedule = typeof schedules.$inferSelect;

export async function findSchedule({ db }: Reader, model: Model): Promise<Schedule | null> {
  return (await db.select().from(schedules).where(eq(schedules.model_id, model.id)).get()) ?? null;
}

export function silenceKey(modelId: number): string {
  return `silence:${modelId}`;
}
