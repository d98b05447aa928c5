import { isIP } from "node:net";
import { hostname } from "node:os";
import type { Context as Exchange } from "hono";
import { DriftpenError } from "@/lib/core/errors";
import type { Context } from "@/lib/platform/context";

/** A hostile page can point a name of its own at this machine. It cannot do that with an address, or with our names. */
export function requireKnownHost({ config }: Context, exchange: Exchange): void {
  const host = new URL(exchange.req.url).hostname;
  const publicHost = config.public_url && new URL(config.public_url).hostname;
  const known = ["localhost", hostname().toLowerCase(), publicHost, ...config.allowed_hosts];
  if (known.includes(host) || isIP(host.replace(/^\[|\]$/g, ""))) return;
  throw new DriftpenError(
    "forbidden",
    `Driftpen does not answer to the name "${host}". Set \`public_url\`, or add it to \`allowed_hosts\`.`,
  );
}
