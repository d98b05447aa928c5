import type { ReactNode } from "react";
import { DeleteModel } from "@/components/model-settings/DeleteModel";
import { EditModel } from "@/components/model-settings/EditModel";
import { ModelState } from "@/components/model-settings/ModelState";
import { Notice } from "@/components/ui/Notice";
import { may } from "@/lib/core/access";
import { type Address, pageModel } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export default async function ModelSettingsPage(address: Address<"name">): Promise<ReactNode> {
  const [{ actor, config }, model] = await Promise.all([pageContext(), pageModel(address)]);
  if (!may(actor, "manage")) return <Notice>Changing a model needs the admin role.</Notice>;
  return (
    <>
      <EditModel model={model} trainers={Object.keys(config.trainers)} hooks={Object.keys(config.deploy_hooks)} />
      <ModelState model={model} />
      <DeleteModel name={model.name} />
    </>
  );
}
