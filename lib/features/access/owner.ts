import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { and, eq, isNull } from "drizzle-orm";
import type { Context } from "@/lib/platform/context";
import { audit } from "@/lib/platform/db/audit";
import { tokens } from "@/lib/platform/db/schema/access";
import { type Tx, write } from "@/lib/platform/db/write";
import { hashSecret, newSecret } from "./secrets";
import { addSession } from "./sessions";

export function ownerTokenPath(ctx: Context): string {
  return join(ctx.dataDir, "owner-token");
}

/** A code that signs the owner in, once. Whoever can start the server holds its data folder, and so is the owner. */
export function createSignInCode(ctx: Context): Promise<string> {
  return write(ctx, async (tx) => addSession(tx, "link", await ownerTokenHash(ctx, tx)));
}

async function ownerTokenHash(ctx: Context, tx: Tx): Promise<string> {
  if (ctx.env.DRIFTPEN_TOKEN) return hashSecret(ctx.env.DRIFTPEN_TOKEN);
  const owner = { name: "owner", role: "admin" } as const;
  const existing = await tx.db
    .select()
    .from(tokens)
    .where(and(eq(tokens.name, owner.name), eq(tokens.role, owner.role), isNull(tokens.revoked_at)))
    .get();
  if (existing) return existing.hash;

  const token = newSecret();
  // To a file and not the terminal, since a service's output ends up in logs.
  writeFileSync(ownerTokenPath(ctx), `${token}\n`, { mode: 0o600, flush: true });
  await tx.db.insert(tokens).values({ ...owner, hash: hashSecret(token), created_at: tx.now });
  await audit(tx, "token.created", null, owner);
  return hashSecret(token);
}
