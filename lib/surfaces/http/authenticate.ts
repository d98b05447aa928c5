import type { Context as Exchange } from "hono";
import { getCookie } from "hono/cookie";
import type { Actor } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { actorOfSession, actorOfToken, SESSION_COOKIE } from "@/lib/features/access/authenticate";
import type { Context } from "@/lib/platform/context";

export function bearerToken(exchange: Exchange): string | undefined {
  return exchange.req.header("authorization")?.match(/^Bearer +(.+)$/i)?.[1];
}

export async function sessionActor(ctx: Context, exchange: Exchange): Promise<Actor | null> {
  const cookie = getCookie(exchange, SESSION_COOKIE);
  return cookie ? actorOfSession(ctx, cookie) : null;
}

export async function authenticate(ctx: Context, exchange: Exchange): Promise<Actor> {
  const token = bearerToken(exchange);
  const actor = await (token ? actorOfToken(ctx, token) : sessionActor(ctx, exchange));
  if (!actor) {
    const message = token ? "This token is unknown or revoked." : "Send a token as `Authorization: Bearer TOKEN`.";
    throw new DriftpenError("unauthenticated", message);
  }
  if (!token && exchange.req.method !== "GET") requireOwnOrigin(ctx, exchange);
  return actor;
}

/** A browser sends the cookie whichever site asks it to, so a change must come from the dashboard's own pages. */
function requireOwnOrigin(ctx: Context, exchange: Exchange): void {
  const own = [exchange.req.url, ctx.config.public_url].flatMap((url) => (url ? new URL(url).origin : []));
  if (!own.includes(exchange.req.header("origin") ?? "")) {
    throw new DriftpenError("forbidden", "This request is from another site. Behind a proxy, set `public_url`.");
  }
}
