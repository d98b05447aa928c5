import type { Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/platform/clock";

const PATIENCE_MS = 10 * SECOND;
const LOOK_MS = 20;

/** Gives a function that stops listening, and waits a while for the answers that are under way. */
export function drainerOf(server: Server): () => Promise<void> {
  const underWay = new Set<ServerResponse>();
  server.on("request", (_, response) => {
    // A connection that is kept alive could go on bringing requests.
    if (!server.listening) response.shouldKeepAlive = false;
    underWay.add(response);
    response.on("close", () => underWay.delete(response));
  });

  return async () => {
    server.close();
    const deadline = performance.now() + PATIENCE_MS;
    while (![...underWay].every(isEventStream) && performance.now() < deadline) await sleep(LOOK_MS);
    server.closeAllConnections();
  };
}

/** One may stay open for days, and its reader can pick it up again after the restart. */
function isEventStream(response: ServerResponse): boolean {
  return String(response.getHeader("content-type")).startsWith("text/event-stream");
}
