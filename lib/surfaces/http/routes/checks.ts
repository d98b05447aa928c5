import { PageQuery } from "@/lib/core/paging";
import { getModel } from "@/lib/features/models/queries";
import { getCheck, listChecks } from "@/lib/features/monitors/queries";
import { idParam, named } from "@/lib/surfaces/http/answers";
import { route } from "@/lib/surfaces/http/route";

export const checkRoutes = [
  route({
    method: "GET",
    path: "/api/models/{name}/checks",
    summary: "List a model's checks",
    access: "read",
    query: PageQuery,
    handle: async ({ ctx, params, query }) => named("checks", listChecks(ctx, await getModel(ctx, params.name), query)),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/checks/{id}",
    summary: "One check, with its full report",
    access: "read",
    handle: async ({ ctx, params }) => getCheck(ctx, await getModel(ctx, params.name), idParam(params.id)),
  }),
];
