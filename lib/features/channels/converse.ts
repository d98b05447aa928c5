import { and, eq, lt } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { CONDITIONS } from "@/lib/core/models/condition";
import { counted, shortened } from "@/lib/core/words";
import { enqueueDelivery } from "@/lib/features/alerts/notify";
import { listApprovals, minuteOf } from "@/lib/features/deciding/queries/approvals";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { countOpenWork } from "@/lib/features/watching/queries/health";
import { type ModelSummary, summariseModels } from "@/lib/features/watching/queries/summaries";
import type { Chat } from "@/lib/platform/channels/message";
import { DAY, shiftTime } from "@/lib/platform/clock";
import type { Context, Reader } from "@/lib/platform/context";
import { approvals } from "@/lib/platform/db/schema/investigations";
import { handledUpdates, pages } from "@/lib/platform/db/schema/notifications";
import { write } from "@/lib/platform/db/write";
import { contentOf } from "./announce";
import { linkTo } from "./compose";

// What the bot says back in a paired chat. It goes through the chat's queue, like any page.

const MOST_PAGES = 5;
const MOST_MODELS = 20;
const MOST_NAME = 60;
/** Telegram itself keeps an update for one day. */
const REMEMBER_UPDATES_MS = 2 * DAY;

export function reply(ctx: Context, chat: Chat, title: string, lines: string[] = [], link?: string): Promise<void> {
  return write(ctx, (tx) => enqueueDelivery(tx, chat, { message: { event: "reply", title, lines, link } }));
}

export async function replyWithStatus(ctx: Context, chat: Chat): Promise<void> {
  permit(ctx, "read");
  const open = await countOpenWork(ctx);
  const fleet = await readFleet(ctx, MOST_MODELS);
  const lines = (await summariseModels(ctx, fleet.ranked)).map(describeModel);
  if (fleet.size > MOST_MODELS) lines.push(`and ${fleet.size - MOST_MODELS} more`);
  const title = `${counted(open.approvals, "approval")} waiting, ${counted(open.incidents, "open incident")}`;
  await reply(ctx, chat, title, lines, linkTo(ctx, "/"));
}

function describeModel({ model, condition, checks }: ModelSummary): string {
  const last = checks.at(-1);
  const checked = last ? `checked ${minuteOf(last.created_at)}` : "never checked";
  return `• ${shortened(model.name, MOST_NAME)}: ${CONDITIONS[condition].label} (${checked})`;
}

export async function replyWithPending(ctx: Context, chat: Chat): Promise<void> {
  if (!(await resendPages(ctx, chat))) await reply(ctx, chat, "Nothing is waiting for a decision.");
}

/** Sends the newest open approvals again, with their buttons. Gives whether there were any. */
export async function resendPages(ctx: Context, chat: Chat): Promise<boolean> {
  permit(ctx, "read");
  const { items, next } = await listApprovals(ctx, { status: "pending", limit: MOST_PAGES });
  await write(ctx, async (tx) => {
    for (const { thread_id } of items) {
      const content = await contentOf(ctx, tx, { event: "approval.requested", thread_id });
      if (content) await enqueueDelivery(tx, chat, content);
    }
  });
  if (next) await reply(ctx, chat, "More are waiting in the dashboard.", [], linkTo(ctx, "/approvals"));
  return items.length > 0;
}

export async function findThreadOfPage({ db }: Reader, chatId: number, messageId: number): Promise<string | undefined> {
  const page = await db
    .select()
    .from(pages)
    .where(and(eq(pages.chat_id, chatId), eq(pages.message_id, messageId)))
    .get();
  return page?.thread_id;
}

/** Takes the buttons off a tapped message once its approval is closed, even if a crash kept it from being recorded. */
export function closeTappedPage(ctx: Context, page: typeof pages.$inferInsert): Promise<void> {
  const { chat_id, thread_id } = page;
  return write(ctx, async (tx) => {
    const approval = await tx.db.select().from(approvals).where(eq(approvals.thread_id, thread_id)).get();
    if (!approval || approval.status === "pending") return;
    const { rowsAffected: isNew } = await tx.db.insert(pages).values(page).onConflictDoNothing();
    const content = isNew && (await contentOf(ctx, tx, { event: "approval.closed", thread_id }));
    if (content) await enqueueDelivery(tx, { chat_id }, content);
  });
}

/** Does `work` unless this update has been handled. A crash may repeat it, which every handler can bear. */
export async function handleOnce(ctx: Context, update_id: number, work: () => Promise<void>): Promise<void> {
  if (await ctx.db.$count(handledUpdates, eq(handledUpdates.update_id, update_id))) return;
  await work();
  await write(ctx, async (tx) => {
    await tx.db.delete(handledUpdates).where(lt(handledUpdates.handled_at, shiftTime(tx.now, -REMEMBER_UPDATES_MS)));
    await tx.db.insert(handledUpdates).values({ update_id, handled_at: tx.now }).onConflictDoNothing();
  });
}
