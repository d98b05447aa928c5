import type { Context as Exchange } from "hono";
import type { z } from "zod";
import type { Permission } from "@/lib/core/access";
import type { Upload } from "@/lib/features/datasets/upload";
import type { Context } from "@/lib/platform/context";

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

/** A body that is a table. It is streamed to a file, which lives until the handler returns. */
export const TABLE = "table";

type BodySpec = z.ZodType | typeof TABLE | undefined;

interface Call<Path, Body, Query> {
  ctx: Context;
  params: Record<ParamNames<Path>, string>;
  body: Body extends z.ZodType ? z.output<Body> : Body extends typeof TABLE ? Upload : undefined;
  query: Query extends z.ZodType ? z.output<Query> : undefined;
  /** For headers, cookies and streams. */
  exchange: Exchange;
}

interface RouteSpec<Path extends string, Body extends BodySpec, Query extends z.ZodType | undefined> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: Path;
  summary: string;
  /** `signed_in` admits any role. A `public` handler acts as Driftpen itself, and must prove its caller on its own. */
  access: Permission | "signed_in" | "public";
  body?: Body;
  query?: Query;
  /** Gives plain data, which is sent as JSON, or a Response. */
  handle(call: Call<Path, Body, Query>): Promise<unknown>;
}

export type Route = RouteSpec<string, BodySpec, z.ZodType | undefined>;

/** Declares a route, with its handler's parameters, body and query typed from the declaration. */
export function route<
  Path extends string,
  Body extends BodySpec = undefined,
  Query extends z.ZodType | undefined = undefined,
>(spec: RouteSpec<Path, Body, Query>): Route {
  return spec as unknown as Route;
}
