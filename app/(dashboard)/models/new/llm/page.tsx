import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LlmForm } from "@/components/llm/LlmForm";
import { PageHeader } from "@/components/ui/PageHeader";
import { describeProviders } from "@/lib/features/probes/providers";
import { pageContext } from "@/lib/surfaces/pages/context";

export const metadata: Metadata = { title: "Watch an LLM" };

export default async function NewLlmPage(): Promise<ReactNode> {
  return (
    <>
      <PageHeader title="Watch an LLM">
        Driftpen asks it the same questions again and again, and tells you when its answers change.
      </PageHeader>
      <LlmForm providers={await describeProviders(await pageContext())} />
    </>
  );
}
