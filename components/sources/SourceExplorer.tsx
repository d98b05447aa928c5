"use client";

import { type ReactNode, useState } from "react";
import { ModelForm } from "@/components/new-model/ModelForm";
import { TextField } from "@/components/ui/Field";
import { Panel } from "@/components/ui/Panel";
import type { ColumnType } from "@/lib/core/checks/report";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import type { CellKind } from "@/lib/platform/sources/database";
import type { SourcePreview } from "@/lib/platform/sources/explore";
import type { TablePreview } from "@/lib/platform/tables/preview";
import type { Client } from "@/lib/surfaces/library/client";
import { type PickedTable, TablePicker } from "./TablePicker";

const TYPES: Record<CellKind, ColumnType> = {
  integer: "numeric",
  number: "numeric",
  boolean: "categorical",
  date: "time",
  timestamp: "time",
  text: "categorical",
};

/** A source's tables, from each of which a model can be made. */
export function SourceExplorer({ source }: { source: string }): ReactNode {
  const [picked, setPicked] = useState<PickedTable>();
  const [split, setSplit] = useState("");

  async function fill(api: Client, name: string, { time }: ColumnRoles): Promise<void> {
    const place = { source, table: picked?.table ?? "", time };
    await api("PUT /api/models/{name}/reference/source", { name, body: { ...place, until: split || undefined } });
    if (split)
      await api("PUT /api/models/{name}/feeds/{kind}", { name, kind: "rows", body: { ...place, since: split } });
  }

  return (
    <>
      <Panel title="1. The table" description="To attach a table to a model that exists, open that model's Source tab.">
        <TablePicker source={source} picked={picked} onPick={setPicked} />
        {picked && (
          <TextField
            label="Watch the rows from"
            type="date"
            value={split}
            onChange={({ target }) => setSplit(target.value)}
            hint="Earlier rows are the reference, by the time column in UTC. Left empty, the whole table is."
          />
        )}
      </Panel>
      {picked && (
        <ModelForm
          key={picked.table}
          suggestedName={picked.table.replace(/.*\./, "")}
          preview={asTablePreview(picked.preview)}
          fill={fill}
          nextTab="source"
        />
      )}
    </>
  );
}

function asTablePreview({ columns, first_rows }: SourcePreview): TablePreview {
  const schema = columns.map(({ name, kind }) => ({ name, type: TYPES[kind] }));
  const typed = (cell: string | null, index: number): string | number | null =>
    cell !== null && schema[index].type === "numeric" ? Number(cell) : cell;
  return { schema, rows: first_rows.length, first_rows: first_rows.map((row) => row.map(typed)) };
}
