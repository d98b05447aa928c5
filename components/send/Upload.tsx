"use client";

import { type ReactNode, useState } from "react";
import { CallState } from "@/components/ui/CallState";
import { FileDrop } from "@/components/ui/FileDrop";
import { Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import { counted } from "@/lib/core/words";
import type { Client } from "@/lib/surfaces/library/client";

interface Kind {
  label: string;
  /** Gives a sentence that says what was stored. */
  send(api: Client, input: { name: string; body: File }): Promise<string>;
}

const KINDS = {
  batch: {
    label: "Batch file",
    send: async (api, input) => `Stored ${counted((await api("POST /api/models/{name}/batches", input)).rows, "row")}.`,
  },
  labels: {
    label: "Labels file",
    async send(api, input) {
      const { matched, unmatched } = await api("POST /api/models/{name}/labels", input);
      const kept = unmatched > 0 ? ` Kept ${counted(unmatched, "label")} whose rows have not arrived.` : "";
      const next = matched > 0 ? " If they show harm, a proposal will soon wait under Approvals." : "";
      return `Matched ${counted(matched, "label")}.${kept}${next}`;
    },
  },
  reference: {
    label: "Reference file",
    async send(api, input) {
      await api("PUT /api/models/{name}/reference", input);
      return "This is now the reference.";
    },
  },
} satisfies Record<string, Kind>;

export function Upload({ name, kind }: { name: string; kind: keyof typeof KINDS }): ReactNode {
  const call = useApi();
  const [receipt, setReceipt] = useState<string>();
  const { label, send } = KINDS[kind];

  async function upload(body: File): Promise<void> {
    setReceipt(undefined);
    setReceipt(await call.run(async (api) => `${body.name}: ${await send(api, { name, body })}`));
  }

  return (
    <div className="stack-tight">
      <FileDrop label={label} disabled={call.pending} onFile={upload} />
      <CallState call={call} doing="Reading and storing the rows" />
      {receipt && <Notice tone="good">{receipt}</Notice>}
    </div>
  );
}
