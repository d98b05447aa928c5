import type { ReactNode } from "react";
import { Checkbox, SelectField, TextField } from "@/components/ui/Field";
import type { ModelSettings } from "@/lib/core/models/settings";
import { TEXT_POLICIES, type TextPolicy } from "@/lib/core/traffic/calls";

const POLICIES: Record<TextPolicy, string> = {
  keep: "Keep them",
  mask: "Mask e-mail addresses, phone and card numbers",
  drop: "Keep only the measures",
};

export function TrafficFields({
  settings = {},
  segments = [],
}: {
  settings?: ModelSettings;
  segments?: string[];
}): ReactNode {
  return (
    <>
      <TextField
        label="Segments"
        name="segments"
        defaultValue={segments.join(", ")}
        hint="Columns or span attributes, such as feature or tenant, separated by commas. Their values are told in pages."
      />
      <SelectField
        label="Users' words"
        name="text"
        defaultValue={settings.text ?? "keep"}
        hint="It applies to calls from now on. With only the measures, there are no topics or examples."
      >
        {TEXT_POLICIES.map((policy) => (
          <option key={policy} value={policy}>
            {POLICIES[policy]}
          </option>
        ))}
      </SelectField>
      <Checkbox
        label="Name topics in pages"
        name="share_words"
        defaultChecked={settings.share_words}
        hint="Up to five words from users' prompts then reach your channels and the LLM analyst."
      />
    </>
  );
}

export function trafficFields(form: FormData): {
  columns: { segments: string[] };
  settings: Pick<ModelSettings, "text" | "share_words">;
} {
  const segments = String(form.get("segments"))
    .split(",")
    .map((name) => name.trim());
  return {
    columns: { segments: segments.filter(Boolean) },
    settings: { text: form.get("text") as TextPolicy, share_words: form.has("share_words") },
  };
}
