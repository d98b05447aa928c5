import type { ReactNode } from "react";
import { RulesPanel, SegmentHistory, SegmentTable } from "@/components/model/Segments";
import { CallSegments } from "@/components/traffic/CallSegments";
import { EmptyState } from "@/components/ui/EmptyState";
import { may } from "@/lib/core/access";
import { readParts, SegmentQuery } from "@/lib/features/deciding/queries/parts";
import { type Address, pageModel, pageQuery } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export default async function SegmentsPage(address: Address<"name">): Promise<ReactNode> {
  const [ctx, model, query] = await Promise.all([pageContext(), pageModel(address), pageQuery(address, SegmentQuery)]);
  const { segments, call_segments, rules } = await readParts(ctx, model, query);
  if (query.value !== undefined && segments.length === 1)
    return <SegmentHistory name={model.name} segment={segments[0]} />;
  return (
    <>
      {call_segments?.length === 0 && (
        <EmptyState title="No segment has been measured">
          Under Settings, name the columns or attributes that split the calls, such as a feature or a tenant. They are
          kept from then on.
        </EmptyState>
      )}
      <CallSegments segments={call_segments} />
      {segments.length === 0 && !call_segments && (
        <EmptyState title="No segment has been measured">
          Segments are measured on labelled rows. They are the values of each categorical column, and of any column that
          you give the role of segment.
        </EmptyState>
      )}
      <SegmentTable name={model.name} segments={segments} />
      <RulesPanel model={model} rules={rules} mayEdit={may(ctx.actor, "manage")} />
    </>
  );
}
