import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { z } from "zod";
import { ProbeRunView } from "@/components/llm/ProbeRunView";
import { readSideBySide } from "@/lib/features/probes/queries/answers";
import { getProbeRun, measureProgress } from "@/lib/features/probes/queries/runs";
import { type Address, pageModel, pageQuery } from "@/lib/surfaces/pages/address";
import { orNotFound, pageContext } from "@/lib/surfaces/pages/context";

const Count = z.coerce.number().int().min(0);

export default async function ProbeRunPage(address: Address<"name" | "id">): Promise<ReactNode> {
  const [ctx, model] = await Promise.all([pageContext(), pageModel(address)]);
  const { from } = await pageQuery(address, z.object({ from: Count.default(0) }));
  const run = await orNotFound(getProbeRun(ctx, Count.safeParse((await address.params).id).data ?? notFound()));
  if (run.model_id !== model.id) notFound();
  return (
    <ProbeRunView
      run={run}
      from={from}
      progress={await measureProgress(ctx, run)}
      prompts={await readSideBySide(ctx, run)}
    />
  );
}
