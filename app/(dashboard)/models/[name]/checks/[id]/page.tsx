import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { CheckHeader } from "@/components/check/CheckHeader";
import { CheckReportView } from "@/components/check/CheckReportView";
import { PerformancePanel } from "@/components/check/PerformancePanel";
import { modelPath } from "@/lib/core/links";
import { getCheckReport } from "@/lib/features/monitors/queries";
import { findNeighbours } from "@/lib/features/monitors/queries/neighbours";
import { getTimelineEntry } from "@/lib/features/monitors/queries/timeline";
import { findProbeRun } from "@/lib/features/probes/queries/runs";
import { type Address, pageId, pageModel } from "@/lib/surfaces/pages/address";
import { orNotFound, pageContext } from "@/lib/surfaces/pages/context";

export default async function CheckPage(address: Address<"name" | "id">): Promise<ReactNode> {
  const [ctx, model] = await Promise.all([pageContext(), pageModel(address)]);
  const check = await orNotFound(getTimelineEntry(ctx, model, await pageId(address)));
  const probed = await findProbeRun(ctx, model, check.id);
  if (probed) redirect(modelPath(model.name, "drift", probed.id));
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
