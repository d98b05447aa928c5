import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ModelHeader } from "@/components/model/ModelHeader";
import { summariseModels } from "@/lib/features/models/queries/summaries";
import { type Address, pageModel } from "@/lib/surfaces/pages/address";
import { pageContext } from "@/lib/surfaces/pages/context";

type Props = Pick<Address<"name">, "params"> & { children: ReactNode };

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: (await pageModel(props)).name };
}

export default async function ModelLayout(props: Props): Promise<ReactNode> {
  const [summary] = await summariseModels(await pageContext(), [await pageModel(props)]);
  return (
    <>
      <ModelHeader summary={summary} />
      {props.children}
    </>
  );
}
