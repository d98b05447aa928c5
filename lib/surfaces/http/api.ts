import { type Context as Exchange, Hono } from "hono";
import { cors } from "hono/cors";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { parseInput } from "@/lib/core/parse";
import type { Context } from "@/lib/platform/context";
import { authenticate } from "./authenticate";
import { readJson, withUpload } from "./body";
import { STATUS_OF, toErrorBody } from "./errors";
import { type Route, TABLE } from "./route";

/** Serves the routes. Each call is authenticated, permitted and parsed, in that order, before its handler sees it. */
export function createApi(system: Context, routes: Route[]): Hono {
  const api = new Hono();
  if (system.config.allowed_origins.length > 0) api.use("/api/*", cors({ origin: system.config.allowed_origins }));

  for (const route of routes) {
    api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), async (exchange) => {
      const answer = await call(route, await admit(system, route, exchange), exchange);
      return answer instanceof Response ? answer : exchange.json(answer);
    });
  }
  api.all("/api/*", async (exchange) => {
    await authenticate(system, exchange);
    throw new DriftpenError("not_found", `There is no route ${exchange.req.method} ${exchange.req.path}.`);
  });
  api.onError((error, exchange) => {
    const body = toErrorBody(system, error);
    return exchange.json(body, STATUS_OF[body.error.code]);
  });
  return api;
}

async function admit(system: Context, { access }: Route, exchange: Exchange): Promise<Context> {
  if (access === "public") return system;
  const ctx = { ...system, actor: await authenticate(system, exchange) };
  if (access !== "signed_in") permit(ctx, access);
  return ctx;
}

async function call(route: Route, ctx: Context, exchange: Exchange): Promise<unknown> {
  const query = route.query && parseInput(route.query, exchange.req.query(), "The query");
  const handle = (body: unknown): Promise<unknown> =>
    route.handle({ ctx, exchange, params: exchange.req.param(), query, body });
  if (route.body === TABLE) return withUpload(ctx, exchange, handle);
  return handle(route.body && parseInput(route.body, await readJson(exchange), "The body"));
}
