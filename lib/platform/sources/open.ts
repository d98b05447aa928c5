import { DriftpenError } from "@/lib/core/errors";
import type { Config } from "@/lib/platform/config";
import { type Database, failuresOf } from "./database";
import type { Sources } from "./settings";

export function getSource({ sources }: Config, name: string): Sources[string] {
  if (Object.hasOwn(sources, name)) return sources[name];
  throw new DriftpenError("not_found", `The host's config has no source named "${name}".`);
}

/** Aborting `signal` cancels the query in hand, in the database too. A driver is loaded only when it is needed. */
export async function withSource<Result>(
  config: Config,
  name: string,
  work: (database: Database) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const settings = getSource(config, name);
  const database =
    "postgres" in settings
      ? await (await import("./postgres")).openPostgres(settings, failuresOf(name, settings.postgres), signal)
      : (await import("./trino")).openTrino(settings, failuresOf(name, settings.trino), signal);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}
