import { notFound } from "next/navigation";
import { describeLlm, type LlmStatus } from "@/lib/features/probes/queries/status";
import { type Address, pageModel } from "./address";
import { pageContext } from "./context";

/** The model of a page that only LLMs have. */
export async function pageLlm(address: Address<"name">): Promise<LlmStatus> {
  const { kind, name } = await pageModel(address);
  return kind === "llm" ? describeLlm(await pageContext(), name) : notFound();
}
