"use client";

import { useRouter } from "next/navigation";
import type { ReactNode, SubmitEvent } from "react";
import { Button } from "@/components/ui/Button";
import { TextField } from "@/components/ui/Field";
import { Form } from "@/components/ui/Form";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";
import { modelPath } from "@/lib/core/links";
import { TrafficFields, trafficFields } from "./TrafficFields";

export function NewTraffic(): ReactNode {
  const router = useRouter();
  const { run, pending, error } = useApi();

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const body = { kind: "traffic", name: String(form.get("name")), ...trafficFields(form) } as const;
    const model = await run((api) => api("POST /api/models", { body }));
    if (model) router.push(modelPath(model.name, "data"));
  }

  return (
    <Panel>
      <Form className="stack" error={error} onSubmit={submit}>
        <TextField
          label="Name"
          name="name"
          required
          maxLength={200}
          hint="The application's service.name, if it has one."
        />
        <TrafficFields />
        <div className="row">
          <Button type="submit" variant="primary" pending={pending}>
            Add the model
          </Button>
        </div>
        <ErrorNotice error={error} />
      </Form>
    </Panel>
  );
}
