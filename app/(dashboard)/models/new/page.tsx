import Link from "next/link";
import type { ReactNode } from "react";
import { NewModel } from "@/components/new-model/NewModel";
import { ButtonLink } from "@/components/ui/Button";
import { PageHeader } from "@/components/ui/PageHeader";

export const metadata = { title: "Add a model" };

export default function NewModelPage(): ReactNode {
  return (
    <>
      <PageHeader
        eyebrow={<Link href="/models">Models</Link>}
        title="Add a model"
        actions={<ButtonLink href="/models/new/llm">Watch an LLM instead</ButtonLink>}
      >
        Drop a file, say what its columns are, and get the lines that send the next batch.
      </PageHeader>
      <NewModel />
    </>
  );
}
