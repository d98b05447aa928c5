import { z } from "zod";

const timeout_seconds = z.number().positive().max(86_400).default(600);

const Postgres = z.strictObject({
  postgres: z.string().regex(/^postgres(ql)?:\/\//, "Write postgres://USER:PASSWORD@HOST/DATABASE"),
  timeout_seconds,
});

const Trino = z.strictObject({
  trino: z.url({ protocol: /^https?$/, error: "Write https://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA" }),
  timeout_seconds,
  /** How many of a table's rows may come back. The cluster summarises a larger table. */
  sample_rows: z.int().min(10_000).max(1_000_000).default(20_000),
});

export type PostgresSettings = z.output<typeof Postgres>;
export type TrinoSettings = z.output<typeof Trino>;
export type Engine = "postgres" | "trino";

/** A name ends at the colon of SOURCE:TABLE. */
export const Sources = z.record(
  z.string().regex(/^[\w.-]+$/, "A source's name has only letters, digits, dots, hyphens and underscores"),
  z.union([Postgres, Trino], { error: "A source is { postgres: postgres://… } or { trino: https://… }" }),
);
export type Sources = z.output<typeof Sources>;

export function engineOf(settings: Sources[string]): Engine {
  return "postgres" in settings ? "postgres" : "trino";
}
