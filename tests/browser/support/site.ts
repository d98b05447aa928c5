import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";

export const ROOT = join(import.meta.dirname, "../../..");

/** A plain file server for what `npm run build:demo` wrote. The site is in a subfolder, which is the harder case. */
export async function serveSite() {
  const files = new Hono().use("/out/*", serveStatic({ root: ROOT }));
  const server = serve({ fetch: files.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, url: `${origin}/out/`, close: () => server.close() };
}
