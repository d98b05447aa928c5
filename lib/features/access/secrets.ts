import { createHash, randomBytes } from "node:crypto";

export function newSecret(): string {
  return `dp_${randomBytes(32).toString("base64url")}`;
}

/** Secrets are long and random, so a fast hash keeps them as well as a slow one would. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}
