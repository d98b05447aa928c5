import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/Button";
import { EmptyState } from "@/components/ui/EmptyState";
import { modelPath } from "@/lib/core/links";
import type { Model } from "@/lib/features/models/queries/models";

const NEXT_STEPS = {
  llm: { tab: "drift", action: "Probe it", why: "Its answers have not been compared with a baseline." },
  traffic: {
    tab: "data",
    action: "Send calls",
    why: "Unless you upload a reference, the calls of its first check become one.",
  },
  tabular: {
    tab: "data",
    action: "Send a batch",
    why: "The reference is in place. Send some newer rows, and Driftpen will compare the two.",
  },
  no_reference: {
    tab: "data",
    action: "Upload the reference",
    why: "This model has no reference: the rows that later ones are compared with.",
  },
} as const;

export function NoChecks({ model, mayStart }: { model: Model; mayStart: boolean }): ReactNode {
  if (model.state === "archived") return <EmptyState title="No checks">It was archived before it had any.</EmptyState>;
  const lacksReference = model.kind === "tabular" && model.reference_id === null;
  const { tab, action, why } = NEXT_STEPS[lacksReference ? "no_reference" : model.kind];
  const button = mayStart && (
    <ButtonLink variant="primary" href={modelPath(model.name, tab)}>
      {action}
    </ButtonLink>
  );
  return (
    <EmptyState title="No checks yet" action={button}>
      {why}
    </EmptyState>
  );
}
