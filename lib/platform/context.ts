import type { Logger } from "pino";
import type { Actor } from "@/lib/core/access";
import type { Clock } from "./clock";
import type { Compute } from "./compute/pool";
import type { Config } from "./config";
import type { Db, Transact } from "./db/open";
import type { Lease } from "./jobs/job";
import type { Signals } from "./signals";

/** What most queries need. A context is one, and so is a commit in the making. */
export interface Reader {
  db: Db;
}

/** All that the agent is given. It holds no credential, and its connection is one that cannot write. */
export interface ReadContext extends Reader {
  clock: Clock;
  dataDir: string;
  compute: Compute;
}

/** What an operation needs. Changes go through `write(ctx, …)`. */
export interface Context extends ReadContext {
  actor: Actor;
  config: Config;
  env: NodeJS.ProcessEnv;
  log: Logger;
  signals: Signals;
  transact: Transact;
  /** Set while a job runs. Once the lease is lost, no write of this context commits. */
  lease?: Lease;
}

export function readOnly({ db, clock, dataDir, compute }: Context): ReadContext {
  return { db, clock, dataDir, compute };
}
