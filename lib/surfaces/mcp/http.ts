import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from "@modelcontextprotocol/server";
import { DriftpenError } from "@/lib/core/errors";
import { HOUR } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { createMcpServer } from "./server";

export type McpEndpoint = (ctx: Context, request: Request) => Promise<Response>;

interface Session {
  transport: SessionTransport;
  owner: string;
  lastUsed: number;
}

const IDLE_MS = 2 * HOUR;
const MOST_SESSIONS_A_TOKEN = 100;

/** Requests of the 2026 revision stand alone. Older clients can be sampled only within a session, so they get one. */
export function createMcpEndpoint(): McpEndpoint {
  /** The least recently used comes first. */
  const sessions = new Map<string, Session>();

  function use(id: string, session: Omit<Session, "lastUsed">, now: number): void {
    sessions.delete(id);
    sessions.set(id, { ...session, lastUsed: now });
  }

  async function end([id, { transport }]: [string, Session]): Promise<void> {
    sessions.delete(id);
    await transport.close();
  }

  async function open(ctx: Context, owner: string, now: number): Promise<SessionTransport> {
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessionclosed: (id) => void sessions.delete(id),
      async onsessioninitialized(id) {
        use(id, { transport, owner }, now);
        const own = [...sessions].filter(([, session]) => session.owner === owner);
        await Promise.all(own.slice(0, -MOST_SESSIONS_A_TOKEN).map(end));
      },
    });
    await serverFor(ctx).connect(transport);
    return transport;
  }

  return async (ctx, request) => {
    const now = ctx.clock().getTime();
    await Promise.all([...sessions].filter(([, { lastUsed }]) => now - lastUsed > IDLE_MS).map(end));
    if (!(await isLegacyRequest(request))) {
      return createMcpHandler(() => serverFor(ctx), { legacy: "reject" }).fetch(request);
    }

    const owner = `${ctx.actor.role} ${ctx.actor.name}`;
    const id = request.headers.get("mcp-session-id");
    if (!id) return (await open(ctx, owner, now)).handleRequest(request);
    const session = sessions.get(id);
    // A session acts with the role that opened it, so no other token may use it.
    if (session?.owner !== owner) throw new DriftpenError("not_found", "This MCP session has ended. Start another.");
    use(id, session, now);
    return session.transport.handleRequest(request);
  };
}

function serverFor(ctx: Context): McpServer {
  return createMcpServer({ ctx: { ...ctx, actor: { ...ctx.actor, channel: "mcp" } }, untilDone: (waiting) => waiting });
}
