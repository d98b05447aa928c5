import type { ReactNode } from "react";
import { Questions } from "@/components/llm/Questions";
import { RunControls } from "@/components/llm/RunControls";
import type { Address } from "@/lib/surfaces/pages/address";
import { pageLlm } from "@/lib/surfaces/pages/llm";

export default async function QuestionsPage(address: Address<"name">): Promise<ReactNode> {
  const llm = await pageLlm(address);
  return (
    <Questions name={llm.name} stored={llm.questions}>
      <RunControls llm={llm} />
    </Questions>
  );
}
