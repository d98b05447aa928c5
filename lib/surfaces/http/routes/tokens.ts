import { PageQuery } from "@/lib/core/paging";
import { createToken, listTokens, revokeToken, TokenInput } from "@/lib/features/access/tokens";
import { named } from "@/lib/surfaces/http/answers";
import { route } from "@/lib/surfaces/http/route";

export const tokenRoutes = [
  route({
    method: "POST",
    path: "/api/tokens",
    summary: "Make a named token, which is shown this once",
    access: "manage",
    body: TokenInput,
    handle: ({ ctx, body }) => createToken(ctx, body),
  }),
  route({
    method: "GET",
    path: "/api/tokens",
    summary: "List tokens",
    access: "manage",
    query: PageQuery,
    handle: ({ ctx, query }) => named("tokens", listTokens(ctx, query)),
  }),
  route({
    method: "DELETE",
    path: "/api/tokens/{name}",
    summary: "Revoke a token, and end its sessions",
    access: "manage",
    handle: ({ ctx, params }) => revokeToken(ctx, params.name),
  }),
];
