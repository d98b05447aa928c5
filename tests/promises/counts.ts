/** With DRIFTPEN_PROMISES=full, the promises run at their full counts, and print what they saw. */
export const FULL = process.env.DRIFTPEN_PROMISES === "full";

export const TIMEOUT = { timeout: FULL ? 3_600_000 : 120_000 };

export function tell(figures: object) {
  if (FULL) process.stdout.write(`${JSON.stringify(figures)}\n`);
}
