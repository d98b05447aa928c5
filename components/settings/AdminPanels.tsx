import type { ReactNode } from "react";
import { Notice } from "@/components/ui/Notice";
import { may } from "@/lib/core/access";
import type { PageQuery } from "@/lib/core/paging";
import { listTokens } from "@/lib/features/access/tokens";
import { describeChannels } from "@/lib/features/notifications/queries";
import type { Context } from "@/lib/platform/context";
import { TelegramPanel } from "./TelegramPanel";
import { TokensPanel } from "./TokensPanel";
import { WebhooksPanel } from "./WebhooksPanel";

export async function AdminPanels({ ctx, query }: { ctx: Context; query: PageQuery }): Promise<ReactNode> {
  if (!may(ctx.actor, "manage")) return <Notice>Telegram, webhooks and tokens are managed with the admin role.</Notice>;
  const { telegram, webhooks } = await describeChannels(ctx);
  return (
    <>
      <TelegramPanel telegram={telegram} />
      <WebhooksPanel webhooks={webhooks} />
      <TokensPanel tokens={await listTokens(ctx, query)} />
    </>
  );
}
