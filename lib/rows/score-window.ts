import type { NumericColumn } from "@/lib/core/frame";
import { diagnose } from "@/lib/core/metrics/diagnostics";
import { measure } from "@/lib/core/metrics/measure";
import type { Performance } from "@/lib/core/metrics/performance";
import { SLIGHT } from "@/lib/core/triage/rules";
import { findFallen } from "@/lib/core/triage/threshold";
import { awaitsMore, isWhole, type LabelTrust, trustLabels } from "@/lib/core/triage/trust";
import { quoteName } from "@/lib/platform/sql";
import { decodeFrame } from "@/lib/platform/tables/decode";
import { queryRows, withConnection } from "@/lib/platform/tables/duckdb";
import { loadHistory } from "./load-history";
import type { HistoryPlan } from "./plan";
import { ARRIVAL, selectRows, storedRows } from "./select";
import { withSides } from "./versions";

interface WindowScore {
  /** The share of the window's rows that have a label. */
  coverage: number;
  labels: LabelTrust;
  performance: Performance | null;
  is_urgent?: boolean;
}

/** With the share of a window's rows that have a label in the end. */
type Scoring = HistoryPlan & { usual_coverage: number };

/** How the plan's champion did on its one window's labelled rows, and whether those can stand for all. */
export async function scoreWindow(asked: Scoring): Promise<WindowScore> {
  const plan = await withSides({ ...asked, roles: { ...asked.roles, segments: [] } });
  const needsFeatures = plan.champion.artifact !== null;
  const history = await loadHistory(needsFeatures ? plan : { ...plan, features: [] });
  const { target, labels, predictions } = history;
  const labelled = labels.reduce((count, label) => count + Number(!Number.isNaN(label)), 0);
  if (labelled === 0) return { coverage: 0, labels: { state: "provisional" }, performance: null };

  const rows = needsFeatures || isWhole(labelled, labels.length) ? history : await loadHistory(plan);
  const isFinal = plan.windows[0].is_final;
  const isFilling = !isFinal && awaitsMore(labelled, labels.length, plan.usual_coverage);
  const trust = trustLabels({ ...rows, arrivals: isFilling ? await readArrivals(plan) : undefined }, isFinal);
  // Where a row's lack of a label will be a label too, those that have come are one-sided by design.
  const isEarly = plan.missing_label !== null && !isFinal && trust.state !== "complete";
  const performance = measure(target, labels, predictions);
  const isShared = plan.sides.some(({ shadows, canaries }) => shadows.length + canaries.length > 0);
  return {
    coverage: labelled / labels.length,
    labels: isEarly ? { state: "provisional", skewed_by: "the label" } : trust,
    performance: { ...performance, ...diagnose(target, labels, predictions) },
    is_urgent: isShared || findFallen(performance.metrics, plan.champion.expected?.metrics) !== undefined,
  };
}

/** A label that came with its row was there first. */
async function readArrivals(plan: HistoryPlan): Promise<Float64Array | undefined> {
  if (!plan.roles.id || plan.label_paths.length === 0) return undefined;
  const sql = selectRows({ ...plan, features: [] }, [`coalesce(${ARRIVAL}, -1)::DOUBLE AS arrival`]);
  const wanted = [{ name: "", sql: "arrival" }];
  const { columns } = await withConnection((connection) => decodeFrame(connection, `(${sql})`, wanted));
  return (columns[0] as NumericColumn).values;
}

/** When nearly all of these rows' labels are due, and when all are. Empty if no row says. */
export async function readDeadlines({ paths, column }: { paths: string[]; column: string }): Promise<string[]> {
  const due = `epoch_ms(TRY_CAST(${quoteName(column)} AS TIMESTAMP))`;
  const sql = `SELECT quantile_disc(${due}, ${1 - SLIGHT / 2})::DOUBLE, max(${due})::DOUBLE FROM ${storedRows(paths, [column])}`;
  const [times] = await withConnection((connection) => queryRows<(number | null)[]>(connection, sql));
  return times.flatMap((time) => (time === null ? [] : new Date(time).toISOString()));
}
