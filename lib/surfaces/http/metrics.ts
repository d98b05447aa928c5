import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { needsAttention } from "@/lib/core/models/condition";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { countJobs, countOpenWork, listLatestChecks, listMeasuredChecks } from "@/lib/features/watching/queries/health";
import { SECOND } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";

/** What this process has done since it started. */
const ofProcess = new Registry();
collectDefaultMetrics({ register: ofProcess });

const requests = new Histogram({
  name: "driftpen_http_request_seconds",
  help: "Time until the answer began",
  labelNames: ["method", "route", "status"],
  buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
  registers: [ofProcess],
});

/** Goes by the route's pattern and never the address, whose query may hold a sign-in code. */
export function measureRequests(ctx: Context): MiddlewareHandler {
  return async (exchange, next) => {
    const stop = requests.startTimer();
    await next();
    const request = { method: exchange.req.method, route: routePath(exchange), status: exchange.res.status };
    ctx.log.debug({ ...request, seconds: stop(request) }, "request");
  };
}

export async function scrapeMetrics(ctx: Context): Promise<Response> {
  const registry = Registry.merge([ofProcess, await readStoredMetrics(ctx)]);
  return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
}

/** What the database holds now, which is the same from every process. */
async function readStoredMetrics(ctx: Context): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `driftpen_${name}`, help, labelNames, registers: [registry] });

  const open = await countOpenWork(ctx);
  gauge("approvals_pending", "Approvals that wait for a person").set(open.approvals);
  gauge("incidents_open", "Incidents that are not resolved").set(open.incidents);

  const queued = gauge("jobs", "Jobs that wait or run", "kind");
  const age = gauge("oldest_job_seconds", "The longest that a job has been due and not started", "kind");
  for (const { kind, jobs, due_since } of await countJobs(ctx)) {
    queued.set({ kind }, jobs);
    age.set({ kind }, due_since ? (ctx.clock().getTime() - Date.parse(due_since)) / SECOND : 0);
  }

  const statuses = gauge("model_status", "1 for a model's condition", "model", "status");
  const attention = gauge("model_needs_attention", "1 while a model is in trouble, or waits for a decision", "model");
  for (const { name: model, condition } of (await readFleet(ctx)).ranked) {
    statuses.set({ model, status: condition }, 1);
    attention.set({ model }, Number(needsAttention(condition)));
  }

  const drifts = gauge(
    "model_drift",
    "The latest check's largest PSI, an LLM's score, or how many measures of live traffic are worse",
    "model",
  );
  const checked = gauge("model_checked_timestamp_seconds", "When a model was last checked", "model");
  const labelled = gauge("model_label_coverage", "The share of the latest check's rows that have a label", "model");
  for (const { name: model, drift, checked_at, label_coverage } of await listLatestChecks(ctx)) {
    if (label_coverage !== null) labelled.set({ model }, label_coverage);
    if (drift !== null) drifts.set({ model }, drift);
    if (checked_at) checked.set({ model }, Date.parse(checked_at) / SECOND);
  }

  const values = gauge("model_metric", "Each metric of the latest check whose labels count", "model", "metric");
  const covered = gauge("model_metric_label_coverage", "The share of that check's rows that have a label", "model");
  const measured = gauge("model_metric_timestamp_seconds", "When that check was made", "model");
  for (const { name: model, checked_at, label_coverage, performance } of await listMeasuredChecks(ctx)) {
    for (const [metric, { value }] of Object.entries(performance?.metrics ?? {})) values.set({ model, metric }, value);
    if (label_coverage !== null) covered.set({ model }, label_coverage);
    if (checked_at) measured.set({ model }, Date.parse(checked_at) / SECOND);
  }
  return registry;
}
