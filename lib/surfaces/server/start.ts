import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { DriftpenError, messageOf } from "@/lib/core/errors";
import type { Context } from "@/lib/platform/context";
import { createApi } from "@/lib/surfaces/http/api";
import { listRoutes } from "@/lib/surfaces/http/routes";
import { startWorker } from "@/lib/surfaces/worker/loop";
import { dashboard } from "./dashboard";

export interface ServerOptions {
  host: string;
  port: number;
  dev?: boolean;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/** One process holds the API, the dashboard and the worker. */
export async function startServer(ctx: Context, { host, port, dev = false }: ServerOptions): Promise<RunningServer> {
  const worker = startWorker(ctx);
  const app = createApi(ctx, listRoutes(worker)).all("*", dashboard(ctx, dev));
  // Next needs the global Request and Response as Node made them.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    await worker.stop();
    throw new DriftpenError("unavailable", `Cannot listen: ${messageOf(error)}. Choose another --port or --host.`);
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      server.close();
      await worker.stop();
      server.closeAllConnections();
    },
  };
}
