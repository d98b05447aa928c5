import type { Worker } from "@/lib/surfaces/worker/loop";
import type { Route } from "./route";
import { checkRoutes } from "./routes/checks";
import { healthRoute } from "./routes/health";
import { historyRoutes } from "./routes/history";
import { incidentRoutes } from "./routes/incidents";
import { modelRoutes } from "./routes/models";
import { runRoutes } from "./routes/runs";
import { sessionRoutes } from "./routes/session";

/** The whole API. */
export function listRoutes(worker: Worker): Route[] {
  return [
    healthRoute(worker),
    ...sessionRoutes,
    ...modelRoutes,
    ...checkRoutes,
    ...runRoutes,
    ...incidentRoutes,
    ...historyRoutes,
  ];
}
