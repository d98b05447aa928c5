"use client";

import { type ReactNode, useState } from "react";
import { CallState } from "@/components/ui/CallState";
import { SelectField, TextField } from "@/components/ui/Field";
import { FileDrop } from "@/components/ui/FileDrop";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";
import type { ModelSettings } from "@/lib/core/models/settings";
import { counted } from "@/lib/core/words";
import { ModelForm, type Reference } from "./ModelForm";

type Reading = Pick<ModelSettings, "date_order" | "encoding">;

/** Nothing is stored until the last step. */
export function NewModel(): ReactNode {
  const call = useApi();
  const [file, setFile] = useState<File>();
  const [reading, setReading] = useState<Reading>({});
  const [reference, setReference] = useState<Reference>();

  async function read(file: File | undefined, reading: Reading): Promise<void> {
    setFile(file);
    setReading(reading);
    if (!file) return;
    setReference(undefined);
    const preview = await call.run((api) => api("POST /api/previews", { body: file, query: reading }));
    const fill: Reference["fill"] = (api, name) => api("PUT /api/models/{name}/reference", { name, body: file });
    setReference(preview && { suggestedName: file.name.replace(/\..*/, ""), reading, preview, fill, nextTab: "data" });
  }

  const size = reference?.preview;
  return (
    <>
      <Panel
        title="1. The reference"
        description="Rows from a time when the model was well, such as its test set or its first weeks in production."
      >
        <FileDrop
          label={file?.name ?? "Reference file"}
          hint={
            size &&
            `${counted(size.rows, "row")}, ${counted(size.schema.length, "column")}. Drop another to replace it.`
          }
          disabled={call.pending}
          onFile={(chosen) => read(chosen, reading)}
        />
        <CallState call={call} doing="Reading its columns" />
        <details className="disclosure" open={call.error ? true : undefined}>
          <summary>Dates and encoding</summary>
          <fieldset className="columns" disabled={call.pending}>
            <SelectField
              label="Dates such as 03/04/2026"
              onChange={({ target }) =>
                read(file, { ...reading, date_order: (target.value || undefined) as Reading["date_order"] })
              }
            >
              <option value="">Tell from the file</option>
              <option value="dmy">Day first</option>
              <option value="mdy">Month first</option>
            </SelectField>
            <TextField
              label="Encoding"
              placeholder="utf-8"
              hint="Excel on Windows often saves windows-1252. Press Enter to read the file again."
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              onBlur={({ target }) => {
                const encoding = target.value.trim() || undefined;
                if (encoding !== reading.encoding) read(file, { ...reading, encoding });
              }}
            />
          </fieldset>
        </details>
      </Panel>
      {reference && <ModelForm {...reference} />}
    </>
  );
}
