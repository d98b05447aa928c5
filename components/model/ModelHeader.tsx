import Link from "next/link";
import type { ReactNode } from "react";
import { kindOf } from "@/components/models/kind";
import { Tag } from "@/components/ui/Badge";
import { PageHeader } from "@/components/ui/PageHeader";
import { StatusBadge } from "@/components/ui/StatusBadge";
import { Tabs } from "@/components/ui/Tabs";
import type { ModelSummary } from "@/lib/features/models/queries/summaries";
import { modelTabs } from "./tabs";

export function ModelHeader({ summary: { model, condition } }: { summary: ModelSummary }): ReactNode {
  return (
    <div className="stack-tight">
      <PageHeader
        eyebrow={
          <>
            <Link href="/models">Models</Link> / {kindOf(model)}
          </>
        }
        title={model.name}
        badges={
          <>
            <StatusBadge status={condition} />
            {model.sample && <Tag>sample data</Tag>}
          </>
        }
      >
        {model.description}
      </PageHeader>
      <Tabs label="This model" tabs={modelTabs(model)} />
    </div>
  );
}
