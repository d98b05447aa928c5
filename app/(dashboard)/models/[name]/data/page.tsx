import { headers } from "next/headers";
import type { ReactNode } from "react";
import { z } from "zod";
import { References } from "@/components/send/References";
import { SendData } from "@/components/send/SendData";
import { SentFiles } from "@/components/send/SentFiles";
import { SetAside } from "@/components/send/SetAside";
import { EmptyState } from "@/components/ui/EmptyState";
import { may } from "@/lib/core/access";
import { PageQuery } from "@/lib/core/paging";
import { SET_ASIDE } from "@/lib/features/intake/buffer/set-aside";
import { listBatches, listSentLabels } from "@/lib/features/intake/queries/receipts";
import { listKeptReferences } from "@/lib/features/intake/queries/references";
import { countBuffered } from "@/lib/features/models/queries/waiting";
import { type Address, pageModel, pageQuery } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

const Query = PageQuery.extend({ of: z.enum(["batch", "labels"]).default("batch") });
const FILES_SHOWN = 10;

export default async function SendDataPage(address: Address<"name">): Promise<ReactNode> {
  const [ctx, model, { of, before }] = await Promise.all([
    pageContext(),
    pageModel(address),
    pageQuery(address, Query),
  ]);
  const { actor, config } = ctx;
  const { name, columns } = model;
  if (model.state === "archived")
    return <EmptyState title="It takes no data">Restore it in its settings first.</EmptyState>;
  const { origin } = new URL(config.public_url ?? `http://${(await headers()).get("host")}`);
  const page = await (of === "batch" ? listBatches : listSentLabels)(ctx, model, { before, limit: FILES_SHOWN });
  const references = await listKeptReferences(ctx, model);
  const takesLabels = Boolean(columns.id && columns.label);
  const setAside = await countBuffered(ctx, model, Object.values(SET_ASIDE));
  const sent = (references.length > 0 || model.kind === "traffic") && (
    <>
      {setAside > 0 && <SetAside name={name} rows={setAside} mayChange={may(actor, "manage")} />}
      <SentFiles
        key={of}
        name={name}
        kind={of}
        page={page}
        takesLabels={takesLabels}
        mayChange={may(actor, "manage")}
      />
      {references.length > 1 && <References name={name} references={references} mayRestore={may(actor, "decide")} />}
    </>
  );
  if (may(actor, "ingest")) return <SendData model={model} origin={origin} sent={sent} />;
  return (
    <>
      <EmptyState title="Your role cannot send data">Sign in as an admin to do so.</EmptyState>
      {sent}
    </>
  );
}
