import type { Command } from "./settings";

/** What programs need to find their tools, locale and certificates. A list of secrets to hold back would miss some. */
const HARMLESS =
  /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|JAVA_HOME|LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES|OMP_NUM_THREADS|SSL_CERT_(FILE|DIR))$/;

export function environmentFor(
  { env, pass_env }: Command,
  server: NodeJS.ProcessEnv,
): Record<string, string | undefined> {
  const passed = Object.entries(server).filter(([name]) => HARMLESS.test(name) || pass_env.includes(name));
  // Python holds its output back when it is not a terminal, and the log would stay empty until the end.
  return { PYTHONUNBUFFERED: "1", ...Object.fromEntries(passed), ...env };
}

/** Shorter values, such as a number of epochs, would blot out ordinary output. */
const SHORTEST_SECRET = 8;

/** A command's output with `$NAME` for each value that it was given, since a traceback may quote a password. */
export function maskVariables(output: string, { env, pass_env }: Command, server: NodeJS.ProcessEnv): string {
  return [...Object.entries(env), ...pass_env.map((name) => [name, server[name] ?? ""])]
    .filter(([, value]) => value.length >= SHORTEST_SECRET)
    .sort(([, a], [, b]) => b.length - a.length)
    .reduce((text, [name, value]) => text.replaceAll(value, () => `$${name}`), output);
}
