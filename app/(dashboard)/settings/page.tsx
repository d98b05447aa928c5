import type { ReactNode } from "react";
import { ServerPanel } from "@/components/settings/ServerPanel";
import { PageHeader } from "@/components/ui/PageHeader";
import { pageContext } from "@/lib/surfaces/pages/context";

export const metadata = { title: "Settings" };

export default async function SettingsPage(): Promise<ReactNode> {
  const ctx = await pageContext();
  return (
    <>
      <PageHeader title="Settings" />
      <ServerPanel ctx={ctx} />
    </>
  );
}
