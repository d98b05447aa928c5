import type { ReactNode } from "react";
import { Facts } from "@/components/ui/Facts";
import { Panel } from "@/components/ui/Panel";
import { may } from "@/lib/core/access";
import type { Context } from "@/lib/platform/context";

const namesOf = (entries: object): string => Object.keys(entries).join(", ") || "None";

/** Shows the names of the host's entries, and never their contents, which may hold secrets. */
export function ServerPanel({ ctx: { actor, config, dataDir, env } }: { ctx: Context }): ReactNode {
  const hostFacts = {
    "Data folder": <code>{dataDir}</code>,
    "Config file": env.DRIFTPEN_CONFIG ? <code>{env.DRIFTPEN_CONFIG}</code> : "None. Name one in DRIFTPEN_CONFIG.",
    "Public address": config.public_url,
    Trainers: namesOf(config.trainers),
    "Deploy hooks": namesOf(config.deploy_hooks),
  };
  return (
    <Panel
      title="This server"
      description="Commands, addresses and keys are set on the host, and never from a browser."
    >
      <Facts
        facts={{
          "Signed in as": `${actor.name}, with the ${actor.role} role`,
          ...(may(actor, "manage") && hostFacts),
          API: <a href="/api/openapi.json">The OpenAPI document</a>,
        }}
      />
    </Panel>
  );
}
