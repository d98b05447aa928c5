"use client";

import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { TrafficFields, trafficFields } from "@/components/traffic/TrafficFields";
import { Button } from "@/components/ui/Button";
import { SelectField, TextArea, TextField } from "@/components/ui/Field";
import { Form } from "@/components/ui/Form";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";
import { DEFAULT_THRESHOLDS } from "@/lib/core/checks/settings";
import { METRIC_LABELS, taskOf } from "@/lib/core/metrics/catalogue";
import { METRICS } from "@/lib/core/metrics/performance";
import { logsPredictions } from "@/lib/core/models/column-roles";
import { splitTags } from "@/lib/core/models/tags";
import { PRICE } from "@/lib/core/triage/rules";
import type { Model } from "@/lib/features/models/queries/models";

interface Props {
  model: Model;
  /** The names in the host's config. */
  trainers: string[];
  hooks: string[];
}

export function EditModel(props: Props): ReactNode {
  const { name, kind, description, tags, owner } = props.model;
  const { run, pending, error } = useApi();
  const [saved, setSaved] = useState(false);
  const edited = useRef(new Set<string>());

  function noteEdit({ target }: FormEvent): void {
    edited.current.add((target as HTMLInputElement).name);
    setSaved(false);
  }

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const isUntouched = (key: string): boolean =>
      (key === "thresholds" ? ["psi", "ks"] : [key]).every((field) => form.has(field) && !edited.current.has(field));
    const whole = {
      description: String(form.get("description")),
      tags: splitTags(String(form.get("tags"))),
      owner: String(form.get("owner")).trim() || null,
      ...(kind === "tabular" && tabularEdit(form)),
      ...(kind === "traffic" && trafficFields(form)),
    };
    const body = without(whole, isUntouched);
    setSaved(Boolean(await run((api) => api("PATCH /api/models/{name}", { name, body }))));
  }

  return (
    <Panel title="Settings">
      <Form className="stack" error={error} onSubmit={submit} onChange={noteEdit}>
        <TextArea label="Description" name="description" rows={2} maxLength={2000} defaultValue={description} />
        <div className="columns">
          <TextField
            label="Tags"
            name="tags"
            defaultValue={tags.join(", ")}
            hint="Separated by commas. A channel can be limited to some."
          />
          <TextField
            label="Owner"
            name="owner"
            maxLength={200}
            defaultValue={owner ?? ""}
            hint="The person or team to ask."
          />
        </div>
        {kind === "tabular" && <TabularFields {...props} />}
        {kind === "traffic" && (
          <TrafficFields settings={props.model.settings} segments={props.model.columns.segments} />
        )}
        <div className="row">
          <Button type="submit" variant="primary" pending={pending}>
            Save
          </Button>
          <span className="muted" role="status">
            {saved && "Saved."}
          </span>
        </div>
        <ErrorNotice error={error} />
      </Form>
    </Panel>
  );
}

/** An older browser tab must not undo what another has saved, so what was not edited is not sent. */
function without(edit: object, isUntouched: (key: string) => boolean): object {
  const kept = Object.entries(edit).filter(([key]) => !isUntouched(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [key, key === "settings" || key === "columns" ? without(value, isUntouched) : value]),
  );
}

function TabularFields({ model, trainers, hooks }: Props): ReactNode {
  const { settings } = model;
  const number = { type: "number", min: 0, step: "any" };
  return (
    <div className="columns">
      <SelectField
        label="Metric"
        name="metric"
        defaultValue={model.metric ?? ""}
        hint="What harm and challengers are judged by."
      >
        {!model.metric && <option value="">Choose from the reference</option>}
        {METRICS.filter((metric) => taskOf(metric) === model.task).map((metric) => (
          <option key={metric} value={metric}>
            {METRIC_LABELS[metric]}
          </option>
        ))}
      </SelectField>
      <TextField
        {...number}
        label="Label delay, in hours"
        name="label_delay_hours"
        defaultValue={settings.label_delay_hours}
        hint="How long a row's label takes to be final."
      />
      <TextField
        {...number}
        label="Price of a page"
        name="page_price"
        max={100}
        defaultValue={settings.page_price}
        placeholder={String(PRICE)}
        hint="How much waiting must cost before you are paged. Halve it to hear sooner and more often, or double it to hear less."
      />
      {model.task === "classification" && logsPredictions(model.columns) && !model.columns.prediction && (
        <TextField
          type="number"
          step="any"
          label="Decision threshold"
          name="threshold"
          defaultValue={settings.threshold}
          hint="The score from which the model flags a row."
        />
      )}
      <Entry label="Trainer" name="trainer" chosen={model.trainer} names={trainers} />
      <Entry label="Deploy hook" name="deploy_hook" chosen={model.deploy_hook} names={hooks} />
      {(["psi", "ks"] as const).map((statistic) => (
        <TextField
          {...number}
          key={statistic}
          label={`${statistic.toUpperCase()} threshold`}
          name={statistic}
          defaultValue={settings.thresholds?.[statistic]}
          placeholder={String(DEFAULT_THRESHOLDS[statistic])}
          hint="A smaller change is not drift."
        />
      ))}
    </div>
  );
}

function Entry({
  chosen,
  names,
  ...field
}: {
  label: string;
  name: string;
  chosen: string | null;
  names: string[];
}): ReactNode {
  return (
    <SelectField {...field} defaultValue={chosen ?? ""} hint={`Named under ${field.name}s in the host's config.`}>
      <option value="">None</option>
      {[...new Set(chosen ? [...names, chosen] : names)].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </SelectField>
  );
}

function tabularEdit(form: FormData): object {
  const text = (name: string): string | null => String(form.get(name)) || null;
  const number = (name: string): number | undefined => (text(name) ? Number(text(name)) : undefined);
  const thresholds = { psi: number("psi"), ks: number("ks") };
  return {
    metric: text("metric") ?? undefined,
    trainer: text("trainer"),
    deploy_hook: text("deploy_hook"),
    settings: {
      label_delay_hours: number("label_delay_hours") ?? null,
      ...(form.has("threshold") && { threshold: number("threshold") ?? null }),
      page_price: number("page_price") ?? null,
      thresholds: text("psi") || text("ks") ? thresholds : null,
    },
  };
}
