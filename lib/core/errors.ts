export const ERROR_CODES = [
  "invalid_input",
  "unauthenticated",
  "forbidden",
  "not_found",
  "conflict",
  "too_large",
  "rate_limited",
  "storage_full",
  "unavailable",
  "internal",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** The one error that operations throw. Its message is written for the user, and each surface translates its code. */
export class DriftpenError extends Error {
  override readonly name = "DriftpenError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Goes by name, since the pages' bundle holds its own copy of the class. */
export function isDriftpenError(error: unknown): error is DriftpenError {
  return error instanceof Error && error.name === "DriftpenError";
}

/** Whether trying again later may help. A refusal with any other code would only be repeated. */
export function isTemporary({ code }: DriftpenError): boolean {
  return code === "unavailable" || code === "rate_limited" || code === "storage_full";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
