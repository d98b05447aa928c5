import type { CheckReport, ColumnReport } from "@/lib/core/checks/report";
import { type Random, seededRandom } from "@/lib/core/random";
import { insertModel } from "@/lib/features/models/create";
import { HOUR, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { checkReports, checks } from "@/lib/platform/db/schema/checks";
import { write } from "@/lib/platform/db/write";

const COLUMNS = 20;
const ROWS = 1000;

/** Stores a model with this many hourly checks. Their figures are made up, and their reports are of a real size. */
export function storeLongHistory(ctx: Context, name: string, length: number): Promise<void> {
  const random = seededRandom(1);
  return write(ctx, async (tx) => {
    const model = await insertModel(tx, { name, kind: "tabular", task: "classification", metric: "auc" });
    for (let age = length - 1; age >= 0; age--) {
      const columns = Array.from({ length: COLUMNS }, (_, index) => madeUpColumn(random, `column_${index}`));
      const drifted_columns = columns.filter(({ status }) => status === "drifted").length;
      const status = drifted_columns > 0 ? "drifted" : "stable";
      const value = 0.8 + 0.05 * random();
      const [{ id }] = await tx.db
        .insert(checks)
        .values({
          model_id: model.id,
          status,
          rows: ROWS,
          drift: Math.max(...columns.map(({ psi }) => psi ?? 0)),
          drifted_columns,
          metric: { value, low: value - 0.02, high: value + 0.02 },
          labelled_rows: ROWS,
          created_at: shiftTime(tx.now, -age * HOUR),
        })
        .returning();
      const rows = { reference: ROWS, current: ROWS };
      const report: CheckReport = { status, rows, columns, findings: [], multivariate: null };
      await tx.db.insert(checkReports).values({ check_id: id, report });
    }
  });
}

function madeUpColumn(random: Random, name: string): ColumnReport {
  const drifted = random() < 0.01;
  const psi = (drifted ? 0.2 : 0) + 0.03 * random();
  return {
    name,
    type: "numeric",
    status: drifted ? "drifted" : "stable",
    reason: null,
    psi,
    jensen_shannon: random(),
    ks: random(),
    wasserstein: random(),
    chi_square: null,
    p_value: random(),
    null_rate: { reference: 0, current: 0 },
    bins: Array.from({ length: 10 }, (_, bin) => ({ label: `≤ ${bin}`, reference: ROWS / 10, current: ROWS / 10 })),
  };
}
