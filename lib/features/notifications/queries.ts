import { and, desc, eq, isNull } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import type { Destination } from "@/lib/platform/channels/notice";
import { botOf, type UpdatesMode, updatesModeOf } from "@/lib/platform/channels/settings";
import type { Context, Reader } from "@/lib/platform/context";
import { incidents } from "@/lib/platform/db/schema/incidents";
import { jobs } from "@/lib/platform/db/schema/jobs";
import { pairings } from "@/lib/platform/db/schema/notifications";
import { keyOf } from "./notify";

export type Pairing = typeof pairings.$inferSelect;

export interface Backlog {
  /** Messages that have yet to leave. */
  waiting: number;
  /** Why the last one did not, while that lasts. */
  problem: string | null;
}

export interface Channels {
  /** `updates` is null when the host has named no bot. */
  telegram: { updates: UpdatesMode | null; pairings: (Pairing & Backlog)[] };
  webhooks: ({ name: string; format: string; signed: boolean } & Backlog)[];
}

export async function listDestinations(ctx: Context): Promise<Destination[]> {
  const chats = await ctx.db.selectDistinct({ chat_id: pairings.chat_id }).from(pairings);
  return [...chats, ...Object.keys(ctx.config.webhooks).map((webhook) => ({ webhook }))];
}

/** A user who has paired more than once has the name and role of the latest. */
export function findPairingOfUser({ db }: Reader, userId: number): Promise<Pairing | undefined> {
  return db.select().from(pairings).where(eq(pairings.user_id, userId)).orderBy(desc(pairings.id)).get();
}

export function findPairingOfChat({ db }: Reader, chatId: number): Promise<Pairing | undefined> {
  return db.select().from(pairings).where(eq(pairings.chat_id, chatId)).orderBy(desc(pairings.quiet_until)).get();
}

/** Shows no token, secret or address. */
export async function describeChannels(ctx: Context): Promise<Channels> {
  permit(ctx, "manage");
  const paired = await ctx.db.select().from(pairings);
  const chats = paired.map(async (pairing) => ({ ...pairing, ...(await backlogOf(ctx, pairing)) }));
  const hooks = Object.entries(ctx.config.webhooks).map(async ([name, { format, secret }]) => ({
    name,
    format,
    signed: secret !== undefined,
    ...(await backlogOf(ctx, { webhook: name })),
  }));
  const [withBacklogs, webhooks] = await Promise.all([Promise.all(chats), Promise.all(hooks)]);
  return { telegram: { updates: botOf(ctx) && updatesModeOf(ctx), pairings: withBacklogs }, webhooks };
}

async function backlogOf({ db }: Reader, to: Destination): Promise<Backlog> {
  const key = keyOf(to);
  const open = await db
    .select()
    .from(incidents)
    .where(and(eq(incidents.key, key), isNull(incidents.resolved_at)))
    .get();
  return { waiting: await db.$count(jobs, eq(jobs.queue, key)), problem: open?.description ?? null };
}
