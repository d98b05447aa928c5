import { DriftpenError } from "@/lib/core/errors";

/** "Not yet", and for how long. A job that throws this runs again then, and the attempt is not counted. */
export class Postponed extends DriftpenError {
  constructor(
    readonly delayMs: number,
    message: string,
  ) {
    super("rate_limited", message);
  }
}
