import type { ReactNode } from "react";
import { AdminPanels } from "@/components/settings/AdminPanels";
import { ServerPanel } from "@/components/settings/ServerPanel";
import { PageHeader } from "@/components/ui/PageHeader";
import { PageQuery } from "@/lib/core/paging";
import { type Address, pageQuery } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export const metadata = { title: "Settings" };

export default async function SettingsPage(address: Address): Promise<ReactNode> {
  const ctx = await pageContext();
  return (
    <>
      <PageHeader title="Settings" />
      <AdminPanels ctx={ctx} query={await pageQuery(address, PageQuery)} />
      <ServerPanel ctx={ctx} />
    </>
  );
}
