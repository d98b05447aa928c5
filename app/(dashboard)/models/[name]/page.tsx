import type { ReactNode } from "react";
import { ApprovalCards } from "@/components/approvals/ApprovalCards";
import { WINDOWS_SHOWN } from "@/components/charts/marks";
import { Unwatched } from "@/components/check/CheckReportView";
import { AskForRetrain } from "@/components/model/AskForRetrain";
import { AssumedThreshold } from "@/components/model/AssumedThreshold";
import { HeldWindows } from "@/components/model/HeldWindows";
import { History } from "@/components/model/History";
import { LatestReadings } from "@/components/model/LatestReadings";
import { LedgerPanel } from "@/components/model/LedgerPanel";
import { NewColumns } from "@/components/model/NewColumns";
import { NoChecks } from "@/components/model/NoChecks";
import { Problems } from "@/components/model/Problems";
import { RulesPanel, SegmentTable } from "@/components/model/Segments";
import { Unlearned } from "@/components/model/Unlearned";
import { AcceptCalls } from "@/components/traffic/AcceptCalls";
import { CallSegments } from "@/components/traffic/CallSegments";
import { Measures } from "@/components/traffic/Measures";
import { ButtonLink } from "@/components/ui/Button";
import { OtherVersionServes } from "@/components/versions/OtherVersionServes";
import { SideBySide } from "@/components/versions/SideBySide";
import { may } from "@/lib/core/access";
import { TOPICS } from "@/lib/core/investigations/proposal";
import { modelPath } from "@/lib/core/links";
import { PageQuery } from "@/lib/core/paging";
import { isWorthAccepting } from "@/lib/core/traffic/report";
import { findHold } from "@/lib/features/alerts/queries/incidents";
import { listApprovals } from "@/lib/features/deciding/queries/approvals";
import { listComparedVersions, readParts } from "@/lib/features/deciding/queries/parts";
import { listOpenProblems, listProblemsOf, readLedger } from "@/lib/features/deciding/queries/problems";
import { featuresOf, findOffered } from "@/lib/features/intake/queries/columns";
import { readColumnHistory } from "@/lib/features/judging/queries/column-history";
import { findOtherVersion } from "@/lib/features/judging/queries/other-version";
import { readTimeline } from "@/lib/features/judging/queries/timeline";
import { listSighted } from "@/lib/features/judging/queries/traffic";
import { findLastReport } from "@/lib/features/judging/queries/usual";
import { findLiveVersion } from "@/lib/features/models/queries/models";
import { type Address, pageModel, pageQuery } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

const Windows = PageQuery.extend({ limit: PageQuery.shape.limit.unwrap().default(WINDOWS_SHOWN) });
const MOST_SEGMENTS_SHOWN = 6;

export default async function ModelPage(address: Address<"name">): Promise<ReactNode> {
  const [ctx, model, query] = await Promise.all([pageContext(), pageModel(address), pageQuery(address, Windows)]);
  const pending = await listApprovals(ctx, { model: model.name, status: "pending", limit: TOPICS.length });
  const timeline = await readTimeline(ctx, model, query);
  const heat = await readColumnHistory(ctx, timeline.items);
  const problems = await listProblemsOf(ctx, model, timeline.items);
  const report = await findLastReport(ctx, model);
  const checked = timeline.items.length > 0;
  const isNewest = query.before === undefined;
  const hold = await findHold(ctx, model.id);
  const { segments, call_segments, rules } = await readParts(ctx, model);
  const isBuiltIn = (await findLiveVersion(ctx, model))?.origin === "built_in";
  const mayAcceptCalls =
    report?.traffic &&
    isWorthAccepting(report.traffic) &&
    may(ctx.actor, "decide") &&
    model.state !== "archived" &&
    timeline.items[0]?.reference_id === model.reference_id &&
    pending.items.length === 0;
  const mayAsk =
    may(ctx.actor, "decide") &&
    model.champion_version !== null &&
    model.state !== "archived" &&
    !pending.items.some(({ action }) => action === "retrain" || action === "promote");
  return (
    <>
      {checked && isNewest && <LatestReadings model={model} windows={timeline.items} />}
      {isNewest && <OtherVersionServes name={model.name} logged={await findOtherVersion(ctx, model)} />}
      {isNewest && report && <Unwatched report={report} roles={model.columns} />}
      {isNewest && isBuiltIn && <Unlearned features={featuresOf(model)} />}
      {isNewest && <NewColumns name={model.name} columns={(await findOffered(ctx, model)).names} />}
      {hold && <HeldWindows {...hold} />}
      <ApprovalCards approvals={pending.items} />
      {checked && isNewest && model.kind === "tabular" && !model.progress && (
        <LedgerPanel ledger={await readLedger(ctx, model)} problems={await listOpenProblems(ctx, model.id)}>
          {mayAsk && <AskForRetrain name={model.name} />}
        </LedgerPanel>
      )}
      {checked && isNewest && report?.traffic && (
        <Measures
          report={report.traffic}
          history={(await listSighted(ctx, model, timeline.items[0]))
            .slice(-WINDOWS_SHOWN)
            .map(({ traffic }) => traffic)}
          actions={
            <ButtonLink size="small" href={modelPath(model.name, "checks", timeline.items[0].id)}>
              Open the last check
            </ButtonLink>
          }
        />
      )}
      {isNewest && <CallSegments segments={call_segments} most={MOST_SEGMENTS_SHOWN} />}
      {isNewest && mayAcceptCalls && <AcceptCalls name={model.name} />}
      {isNewest && <AssumedThreshold model={model} />}
      {isNewest && <SideBySide comparisons={await listComparedVersions(ctx, model)} />}
      <Problems name={model.name} problems={problems} />
      {checked && <History model={model} timeline={timeline} heat={heat} span={query.limit} problems={problems} />}
      {!checked && !model.progress && <NoChecks model={model} mayStart={may(ctx.actor, "manage")} />}
      {isNewest && <SegmentTable name={model.name} segments={segments} most={MOST_SEGMENTS_SHOWN} />}
      {isNewest && <RulesPanel model={model} rules={rules} />}
    </>
  );
}
