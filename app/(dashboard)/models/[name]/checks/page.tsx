import type { ReactNode } from "react";
import { CheckTable } from "@/components/model/CheckTable";
import { NoChecks } from "@/components/model/NoChecks";
import { Pager } from "@/components/ui/Pager";
import { Panel } from "@/components/ui/Panel";
import { PageQuery } from "@/lib/core/paging";
import { readTimeline } from "@/lib/features/monitors/queries/timeline";
import { type Address, pageModel, pageQuery } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export default async function ChecksPage(address: Address<"name">): Promise<ReactNode> {
  const model = await pageModel(address);
  const { items, next } = await readTimeline(await pageContext(), model, await pageQuery(address, PageQuery));
  if (items.length === 0) return <NoChecks model={model} />;
  return (
    <Panel title="Checks">
      <CheckTable model={model} checks={items} />
      <Pager next={next} />
    </Panel>
  );
}
