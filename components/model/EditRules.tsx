"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/Button";
import { SelectField, TextField } from "@/components/ui/Field";
import { ErrorNotice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import { isBetterHigh, isOfCalls, labelOf, type RuleMetric, type UserRule } from "@/lib/core/models/user-rules";

interface Props {
  name: string;
  rules: UserRule[];
}

export function AddRule({ name, rules, metrics }: Props & { metrics: RuleMetric[] }): ReactNode {
  const { run, pending, error } = useApi();
  const [metric, setMetric] = useState(metrics[0]);

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const { side, limit, segment } = Object.fromEntries(new FormData(form));
    const rule = { metric, [String(side)]: Number(limit), segment: String(segment).trim() || undefined };
    const body = { settings: { rules: [...rules, rule] } };
    if (await run((api) => api("PATCH /api/models/{name}", { name, body }))) form.reset();
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="columns">
        <SelectField
          label="Page when"
          name="metric"
          value={metric}
          onChange={({ target }) => setMetric(target.value as RuleMetric)}
        >
          {metrics.map((each) => (
            <option key={each} value={each}>
              {labelOf(each)}
            </option>
          ))}
        </SelectField>
        <SelectField label="Is" name="side" key={metric} defaultValue={isBetterHigh(metric) ? "below" : "above"}>
          <option>below</option>
          <option>above</option>
        </SelectField>
        <TextField
          label="Limit"
          name="limit"
          type="number"
          step="any"
          required
          hint={isOfCalls(metric) ? "A share, such as 0.05, or milliseconds." : undefined}
        />
        <TextField label="In the segment" name="segment" hint="As column=value. Left empty, all the rows." />
      </div>
      <div className="row">
        <Button type="submit" pending={pending}>
          Add rule
        </Button>
      </div>
      <ErrorNotice error={error} />
    </form>
  );
}

export function RemoveRule({ name, rules, index }: Props & { index: number }): ReactNode {
  const { run, pending, error } = useApi();
  const body = { settings: { rules: rules.toSpliced(index, 1) } };
  return (
    <>
      <Button pending={pending} onClick={() => run((api) => api("PATCH /api/models/{name}", { name, body }))}>
        Remove
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}
