import type { ReactNode } from "react";
import { CheckHeader } from "@/components/check/CheckHeader";
import { CheckReportView } from "@/components/check/CheckReportView";
import { PerformancePanel } from "@/components/check/PerformancePanel";
import { getCheckReport } from "@/lib/features/monitors/queries";
import { findNeighbours } from "@/lib/features/monitors/queries/neighbours";
import { getTimelineEntry } from "@/lib/features/monitors/queries/timeline";
import { type Address, pageId, pageModel } from "@/lib/surfaces/pages/address";
import { orNotFound, pageContext } from "@/lib/surfaces/pages/context";

export default async function CheckPage(address: Address<"name" | "id">): Promise<ReactNode> {
  const [ctx, model] = await Promise.all([pageContext(), pageModel(address)]);
  const check = await orNotFound(getTimelineEntry(ctx, model, await pageId(address)));
  const { report, performance } = await orNotFound(getCheckReport(ctx, check));
  return (
    <>
      <CheckHeader modelName={model.name} check={check} {...(await findNeighbours(ctx, check))} />
      <CheckReportView report={report}>
        {model.metric && <PerformancePanel metric={model.metric} check={check} performance={performance} />}
      </CheckReportView>
    </>
  );
}
