import type { ReactNode } from "react";
import { GoingLive } from "@/components/versions/GoingLive";
import { MlflowPanel } from "@/components/versions/MlflowPanel";
import { OtherVersionServes } from "@/components/versions/OtherVersionServes";
import { RegisterVersion } from "@/components/versions/RegisterVersion";
import { RollBack } from "@/components/versions/RollBack";
import { SideBySide } from "@/components/versions/SideBySide";
import { Versions } from "@/components/versions/Versions";
import { may } from "@/lib/core/access";
import { logsPredictions } from "@/lib/core/models/column-roles";
import { listComparedVersions } from "@/lib/features/deciding/queries/parts";
import { findOtherVersion } from "@/lib/features/judging/queries/other-version";
import { describeModel } from "@/lib/features/models/queries/models";
import { type Address, pageModel } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

export default async function VersionsPage(address: Address<"name">): Promise<ReactNode> {
  const ctx = await pageContext();
  const model = await describeModel(ctx, (await pageModel(address)).name);
  const { name, champion } = model;
  const mayRegister = may(ctx.actor, "manage") && model.state !== "archived";
  const mayDecide = may(ctx.actor, "decide");
  const rollBack = mayDecide && champion?.replaced_version && (
    <RollBack key={champion.version} name={name} from={champion.version} to={champion.replaced_version} />
  );
  return (
    <>
      <GoingLive model={model} mayDecide={mayDecide} />
      <OtherVersionServes name={name} logged={await findOtherVersion(ctx, model)} />
      <SideBySide comparisons={await listComparedVersions(ctx, model)} />
      <Versions model={model} actions={rollBack} />
      <MlflowPanel model={model} />
      {champion && logsPredictions(model.columns) && mayRegister && <RegisterVersion name={name} />}
    </>
  );
}
