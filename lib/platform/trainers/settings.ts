import { z } from "zod";
import { WebAddress } from "@/lib/core/inputs";

const WEEK_SECONDS = 7 * 24 * 3600;
const Seconds = z.number().positive().max(WEEK_SECONDS);

const Command = z.strictObject({
  /** The program and its arguments. No shell reads them. */
  command: z.array(z.union([z.string(), z.number().transform(String)])).min(1),
  /** Relative to the config file, whose folder is the default. */
  cwd: z.string().optional(),
  env: z.record(z.string(), z.coerce.string()).default({}),
  /** Variables of the server's own environment that the command may have. */
  pass_env: z.array(z.string().regex(/^(?!DRIFTPEN_)/, "Driftpen's own variables are never passed on")).default([]),
});
export type Command = z.output<typeof Command>;

export const Trainer = Command.extend({
  format: z.enum(["csv", "parquet"]).default("csv"),
  timeout_seconds: Seconds.default(12 * 3600),
});
export type Trainer = z.output<typeof Trainer>;

/** Node's fetch gives up on a silent server after this long, whatever it is told. */
const MOST_FETCH_SECONDS = 300;

export const DeployHook = z.union(
  [
    Command.extend({ timeout_seconds: Seconds.default(600) }),
    z.strictObject({
      url: WebAddress,
      headers: z.record(z.string(), z.string().regex(/^[ -~]*$/)).default({}),
      timeout_seconds: Seconds.max(MOST_FETCH_SECONDS).default(MOST_FETCH_SECONDS),
    }),
  ],
  "give either a command, as a list of the program and its arguments, or an http(s) url",
);
export type DeployHook = z.output<typeof DeployHook>;
