import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "@/lib/platform/db/write";
import { hashSecret } from "./secrets";
import { addSession } from "./sessions";
import { addToken, findToken, OWNER } from "./tokens";

export function ownerTokenPath(ctx: Context): string {
  return join(ctx.dataDir, "owner-token");
}

/** A code that signs the owner in, once. Whoever can start the server holds its data folder, and so is the owner. */
export function createSignInCode(ctx: Context): Promise<string> {
  return write(ctx, async (tx) => addSession(tx, "link", await ownerTokenHash(ctx, tx)));
}

async function ownerTokenHash(ctx: Context, tx: Tx): Promise<string> {
  if (ctx.env.DRIFTPEN_TOKEN) return hashSecret(ctx.env.DRIFTPEN_TOKEN);
  const existing = await findToken(tx, OWNER.name);
  if (existing) return existing.hash;

  const { token } = await addToken(tx, OWNER);
  // To a file and not the terminal, since a service's output ends up in logs.
  writeFileSync(ownerTokenPath(ctx), `${token}\n`, { mode: 0o600, flush: true });
  return hashSecret(token);
}
