import type { ReactNode } from "react";
import { SchedulePanel } from "@/components/schedule/SchedulePanel";
import { may } from "@/lib/core/access";
import { findSchedule } from "@/lib/features/schedules/queries";
import { type Address, pageModel } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export default async function SchedulePage(address: Address<"name">): Promise<ReactNode> {
  const [ctx, model] = await Promise.all([pageContext(), pageModel(address)]);
  return <SchedulePanel model={model} schedule={await findSchedule(ctx, model)} mayEdit={may(ctx.actor, "manage")} />;
}
