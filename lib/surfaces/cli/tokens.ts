import { parseInput } from "@/lib/core/parse";
import { createToken, listTokens, revokeToken, type Token, TokenInput } from "@/lib/features/access/tokens";
import { asHost } from "./as-host";

export async function printNewToken(name: string, { role, json }: { role: string; json?: boolean }): Promise<void> {
  const input = parseInput(TokenInput, { name, role }, "The token");
  const made = await asHost((ctx) => createToken(ctx, input));
  console.log(json ? JSON.stringify(made) : made.token);
}

export async function printTokens({ json }: { json?: boolean }): Promise<void> {
  const { items: tokens } = await asHost((ctx) => listTokens(ctx, { limit: Number.MAX_SAFE_INTEGER - 1 }));
  console.log(json ? JSON.stringify({ tokens }) : tokens.map(describeToken).join("\n") || "There are no tokens.");
}

export async function printRevocation(name: string): Promise<void> {
  console.log(describeToken(await asHost((ctx) => revokeToken(ctx, name))));
}

function describeToken({ name, role, created_at, revoked_at }: Token): string {
  return [name, role, revoked_at ? `revoked ${revoked_at}` : `made ${created_at}`].join("\t");
}
