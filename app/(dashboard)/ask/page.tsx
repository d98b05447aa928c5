import type { ReactNode } from "react";
import { Ask } from "@/components/ask/Ask";
import { PageHeader } from "@/components/ui/PageHeader";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { analystProvider } from "@/lib/platform/llm/providers";
import { pageContext } from "@/lib/surfaces/pages/context";

export const metadata = { title: "Ask" };

export default async function AskPage(): Promise<ReactNode> {
  const ctx = await pageContext();
  const provider = analystProvider(ctx);
  const [first] = (await readFleet(ctx, 1)).ranked;
  return (
    <>
      <PageHeader title="Ask">
        {provider
          ? `The provider "${provider.name}" reads your models' history to answer. It can change nothing.`
          : "No provider is set to answer, so a question gets the model's status and a search of the history."}
      </PageHeader>
      <Ask model={first?.name} asker={ctx.actor.name} />
    </>
  );
}
