import type { ReactNode } from "react";
import { Home } from "@/components/home/Home";
import { Welcome } from "@/components/home/Welcome";
import { may } from "@/lib/core/access";
import { listOpenIncidents } from "@/lib/features/alerts/queries/incidents";
import { listApprovals } from "@/lib/features/deciding/queries/approvals";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { summariseModels } from "@/lib/features/watching/queries/summaries";
import { pageContext } from "@/lib/surfaces/pages/context";

const MOST_MODELS = 20;

export default async function HomePage(): Promise<ReactNode> {
  const ctx = await pageContext();
  const fleet = await readFleet(ctx, MOST_MODELS);
  if (fleet.size === 0) return <Welcome mayManage={may(ctx.actor, "manage")} />;
  const pending = await listApprovals(ctx, { status: "pending", limit: 5 });
  const incidents = await listOpenIncidents(ctx, { limit: 5 });
  const shown = await summariseModels(ctx, fleet.ranked);
  return <Home actor={ctx.actor} fleet={fleet} shown={shown} pending={pending} incidents={incidents} />;
}
