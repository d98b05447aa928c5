"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { ErrorNotice, Notice } from "@/components/ui/Notice";
import { useApi } from "@/components/ui/use-api";
import type { ModelWithVersions } from "@/lib/features/models/queries";

/** Shown while a version has been chosen, and nothing has yet confirmed that it scores the rows. */
export function GoingLive({ model, mayDecide }: { model: ModelWithVersions; mayDecide: boolean }): ReactNode {
  const { run, pending, error } = useApi();
  const { name, champion, outgoing_version, deploy_hook } = model;
  const deploying = model.versions.find(({ stage }) => stage === "deploying" || stage === "deploy_failed");
  const waiting = deploying ?? (outgoing_version === null ? null : champion);
  if (!waiting) return null;

  const { version, stage } = waiting;
  const failed = stage === "deploy_failed";
  const title = failed
    ? `The deploy hook failed for version ${version}.`
    : `Version ${version} is not yet confirmed live.`;
  return (
    <Notice tone={failed ? "bad" : "pen"} title={title}>
      <div className="stack-tight">
        <p>
          Until it is confirmed, rows are judged as version {outgoing_version ?? champion?.version}'s, against its
          reference.
        </p>
        {mayDecide && (
          <div className="row">
            <Button
              pending={pending}
              onClick={() => run((api) => api("POST /api/models/{name}/versions/{version}/live", { name, version }))}
            >
              Confirm that it is live
            </Button>
            {deploy_hook && stage !== "deploying" && (
              <Button
                disabled={pending}
                onClick={() =>
                  run((api) => api("POST /api/models/{name}/versions/{version}/deploy", { name, version }))
                }
              >
                Call the hook again
              </Button>
            )}
          </div>
        )}
        <ErrorNotice error={error} />
      </div>
    </Notice>
  );
}
