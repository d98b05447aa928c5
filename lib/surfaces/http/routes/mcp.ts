import { requireOwnOrigin } from "@/lib/surfaces/http/authenticate";
import { type Route, route } from "@/lib/surfaces/http/route";
import type { McpEndpoint } from "@/lib/surfaces/mcp/http";

const SUMMARIES = {
  POST: "MCP over Streamable HTTP. Each tool needs its own permission",
  GET: "The event stream of an MCP session",
  DELETE: "End an MCP session",
};

/** The SDK is loaded at the first call, so that the server starts without it. */
export function mcpRoutes(): Route[] {
  let endpoint: Promise<McpEndpoint> | undefined;
  return (["POST", "GET", "DELETE"] as const).map((method) =>
    route({
      method,
      path: "/api/mcp",
      summary: SUMMARIES[method],
      access: "signed_in",
      streams: true,
      async handle({ ctx, exchange }) {
        // The protocol asks for this even of a caller with a token.
        const origin = exchange.req.header("origin");
        if (origin && !ctx.config.allowed_origins.includes(origin)) requireOwnOrigin(ctx, exchange);
        endpoint ??= import("@/lib/surfaces/mcp/http").then(({ createMcpEndpoint }) => createMcpEndpoint());
        return (await endpoint)(ctx, exchange.req.raw);
      },
    }),
  );
}
