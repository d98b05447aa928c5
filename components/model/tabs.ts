import type { Tab } from "@/components/ui/Tabs";
import { modelPath } from "@/lib/core/links";
import type { Model } from "@/lib/features/models/queries/models";

/** Each is a folder of app/(dashboard)/models/[name]. `only` keeps a tab to some kinds of model. */
const TABS: { label: string; folder?: string; only?: Model["kind"][] }[] = [
  { label: "Overview" },
  { label: "Checks", folder: "checks", only: ["tabular", "traffic"] },
  { label: "Segments", folder: "segments", only: ["tabular", "traffic"] },
  { label: "Drift", folder: "drift", only: ["llm"] },
  { label: "Chat", folder: "chat", only: ["llm"] },
  { label: "Questions", folder: "questions", only: ["llm"] },
  { label: "Prompt", folder: "prompt", only: ["llm"] },
  { label: "Investigations", folder: "investigations" },
  { label: "Send data", folder: "data", only: ["tabular", "traffic"] },
  { label: "Source", folder: "source", only: ["tabular", "traffic"] },
  { label: "Versions", folder: "versions", only: ["tabular"] },
  { label: "Schedule", folder: "schedule" },
  { label: "Settings", folder: "settings" },
];

export function modelTabs({ name, kind, state }: Model): Tab[] {
  const offered = TABS.filter(({ folder }) => state !== "archived" || folder !== "data");
  return offered
    .filter(({ only = [kind] }) => only.includes(kind))
    .map(({ label, folder }) => ({
      label,
      href: folder ? modelPath(name, folder) : modelPath(name),
    }));
}
