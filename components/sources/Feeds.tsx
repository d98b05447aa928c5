"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { type Column, Table } from "@/components/ui/Table";
import { Time } from "@/components/ui/Time";
import { useApi } from "@/components/ui/use-api";
import { counted } from "@/lib/core/words";
import type { Feed } from "@/lib/features/sources/queries";

const MINUTES_A_DAY = 24 * 60;

function formatLateness(minutes: number): string {
  return minutes > 0 && minutes % MINUTES_A_DAY === 0
    ? counted(minutes / MINUTES_A_DAY, "day")
    : counted(minutes, "minute");
}

export function Feeds({ name, feeds, mayEdit }: { name: string; feeds: Feed[]; mayEdit: boolean }): ReactNode {
  const { run, pending, error } = useApi();
  const detach: Column<Feed> = {
    heading: "",
    cell: ({ kind }) => (
      <Button
        size="small"
        disabled={pending}
        onClick={() => run((api) => api("DELETE /api/models/{name}/feeds/{kind}", { name, kind }))}
      >
        Detach {kind}
      </Button>
    ),
  };
  const columns: Column<Feed>[] = [
    { heading: "Table", kind: "prose", cell: ({ source, table }) => <code>{`${source}:${table}`}</code> },
    { heading: "Gives", cell: ({ kind, time }) => `${kind}, by ${time}` },
    { heading: "Lateness", cell: ({ lateness_minutes }) => formatLateness(lateness_minutes) },
    {
      heading: "Reads on from",
      cell: ({ watermark }) => (watermark ? <Time exact at={watermark} /> : "the first row"),
    },
    { heading: "Last read", cell: ({ read_at }) => (read_at ? <Time at={read_at} /> : "never") },
    ...(mayEdit ? [detach] : []),
  ];
  return (
    <Panel title="Attached tables" description="Each check, on a schedule or by hand, first reads what is new in them.">
      {feeds.length === 0 ? (
        <p className="muted">No table is attached, so this model has only the rows that are sent to it.</p>
      ) : (
        <Table label="Attached tables" columns={columns} rows={feeds} rowKey={({ kind }) => kind} />
      )}
      <ErrorNotice error={error ?? feeds.find((feed) => feed.error)?.error ?? null} />
    </Panel>
  );
}
