import { scrapeMetrics } from "@/lib/surfaces/http/metrics";
import { route } from "@/lib/surfaces/http/route";

export const metricsRoute = route({
  method: "GET",
  path: "/api/metrics",
  summary: "Metrics, in Prometheus's text format",
  access: "read",
  handle: ({ ctx }) => scrapeMetrics(ctx),
});
