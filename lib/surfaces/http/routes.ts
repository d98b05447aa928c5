import type { Worker } from "@/lib/surfaces/worker/loop";
import type { Route } from "./route";
import { checkRoutes } from "./routes/checks";
import { healthRoute } from "./routes/health";
import { historyRoutes } from "./routes/history";
import { incidentRoutes } from "./routes/incidents";
import { modelRoutes } from "./routes/models";
import { openApiRoute } from "./routes/openapi";
import { runRoutes } from "./routes/runs";
import { sessionRoutes } from "./routes/session";

/** The routes that hold no state of the running server. The typed client is derived from them. */
export const ROUTES = [
  ...sessionRoutes,
  ...modelRoutes,
  ...checkRoutes,
  ...runRoutes,
  ...incidentRoutes,
  ...historyRoutes,
];

/** The whole API. */
export function listRoutes(worker: Worker): Route[] {
  const routes: Route[] = [healthRoute(worker), ...ROUTES];
  return [...routes, openApiRoute(routes)];
}
