import type { Logger } from "pino";
import type { Actor } from "@/lib/core/access";
import type { Clock } from "./clock";
import type { Compute } from "./compute/pool";
import type { Config } from "./config";
import type { Db, Transact } from "./db/open";
import type { Lease } from "./jobs/job";
import type { Signals } from "./signals";

/** What a query needs. It holds no credential and no way to write, and is all that the agent is given. */
export interface ReadContext {
  /** A connection that the database itself keeps from writing. */
  db: Db;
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
