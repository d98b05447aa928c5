import type { Update } from "telegraf/types";
import { type Bot, botOf } from "@/lib/platform/channels/settings";
import { BotRefusal, callBot } from "@/lib/platform/channels/telegram";
import { SECOND } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { handleUpdate, UPDATE_KINDS } from "./handle-update";
import { persist } from "./persist";

const LONG_POLL_SECONDS = 25;

/**
 * Takes updates until a long poll comes back empty. telegraf's own loop would die on the first 409 or handler error.
 * Telegram forgets an update only when a later call's offset passes it, so a crash loses none.
 */
export async function pollTelegram(ctx: Context, stopping: AbortSignal): Promise<void> {
  const bot = botOf(ctx);
  if (!bot) return;
  let offset: number | undefined;
  const takeSome = async (): Promise<boolean> => {
    const updates = await getUpdates(bot, offset, stopping);
    for (const update of updates) {
      await handleUpdate(ctx, bot, update);
      offset = update.update_id + 1;
    }
    return updates.length > 0;
  };
  while (await persist(stopping, takeSome));
}

async function getUpdates(bot: Bot, offset: number | undefined, stopping: AbortSignal): Promise<Update[]> {
  const query = { offset, timeout: LONG_POLL_SECONDS, allowed_updates: UPDATE_KINDS };
  try {
    return await callBot(bot, "getUpdates", query, { stopping, timeoutMs: 2 * LONG_POLL_SECONDS * SECOND });
  } catch (error) {
    if (error instanceof BotRefusal && error.message.includes("webhook is active")) {
      await callBot(bot, "deleteWebhook", {}, { stopping });
    }
    throw error;
  }
}
