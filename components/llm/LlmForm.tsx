"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { Button } from "@/components/ui/Button";
import { SelectField, TextArea, TextField } from "@/components/ui/Field";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import { DEFAULT_SAMPLING } from "@/lib/core/answers/probes";
import { modelPath } from "@/lib/core/links";
import type { ProviderSummary } from "@/lib/features/probes/providers";
import type { LlmModel } from "@/lib/features/probes/queries/llms";
import { PromptField } from "./PromptField";

/** Creates an LLM or, given one, changes it. */
export function LlmForm({ llm, providers }: { llm?: LlmModel; providers: ProviderSummary[] }): ReactNode {
  const router = useRouter();
  const { run, pending, error } = useApi();
  const [provider, setProvider] = useState(llm ? llm.provider : (providers[0]?.name ?? null));
  const [capabilities, setCapabilities] = useState(llm?.capabilities ?? "");
  const [saved, setSaved] = useState(false);
  const { temperature, samples, max_tokens } = llm ?? DEFAULT_SAMPLING;
  const labels = new Map(providers.map(({ name, kind, model }) => [name, `${name} (${model ?? kind})`]));
  if (llm?.provider && !labels.has(llm.provider)) labels.set(llm.provider, llm.provider);

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (field: string): string => String(form.get(field));
    const number = (field: string): number | null => (text(field) ? Number(text(field)) : null);
    const settings = {
      provider,
      capabilities,
      system_prompt: text("system_prompt"),
      temperature: number("temperature"),
      max_tokens: number("max_tokens"),
      samples: Number(text("samples")),
    };
    if (llm)
      return setSaved(
        Boolean(await run((api) => api("PATCH /api/models/{name}/llm", { name: llm.name, body: settings }))),
      );
    const body = { kind: "llm", name: text("name"), description: text("description"), ...settings } as const;
    const created = await run((api) => api("POST /api/models", { body }));
    if (created) router.push(modelPath(created.name, "questions"));
  }

  return (
    <form className="panel" onSubmit={submit} onChange={() => setSaved(false)}>
      {!llm && (
        <div className="columns">
          <TextField label="Name" name="name" required />
          <TextField label="Description" name="description" />
        </div>
      )}
      <SelectField
        label="Provider"
        hint="The host names providers in its config or environment."
        value={provider ?? ""}
        onChange={({ target }) => setProvider(target.value || null)}
      >
        {[...labels].map(([name, label]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
        <option value="">None: a connected MCP client answers</option>
      </SelectField>
      <TextArea
        label="Capabilities"
        hint="What it is for. Generated questions are tailored to this."
        rows={2}
        value={capabilities}
        onChange={({ target }) => setCapabilities(target.value)}
      />
      <PromptField initial={llm?.system_prompt ?? ""} provider={provider} capabilities={capabilities} />
      <div className="columns">
        <TextField
          label="Temperature"
          name="temperature"
          type="number"
          min={0}
          max={2}
          step="any"
          defaultValue={temperature ?? ""}
          hint="Blank leaves it to the provider."
        />
        <TextField
          label="Samples"
          name="samples"
          type="number"
          min={1}
          max={20}
          required
          defaultValue={samples}
          hint="How often each question is asked."
        />
        <TextField
          label="Token limit"
          name="max_tokens"
          type="number"
          min={1}
          defaultValue={max_tokens ?? ""}
          hint="For each answer. Blank leaves it to the provider."
        />
      </div>
      <ErrorNotice error={error} />
      {saved && <Notice tone="good">Saved. If the next check finds drift, it will name what you changed.</Notice>}
      <div className="row">
        <Button type="submit" variant="primary" pending={pending}>
          {llm ? "Save" : "Create"}
        </Button>
      </div>
    </form>
  );
}
