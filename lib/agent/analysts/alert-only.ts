import type { DriftReport } from "@/lib/core/runs/cause";
import type { Figure, Proposal } from "@/lib/core/runs/proposal";

/** The usual lines below which PSI and KS are read as no change. */
const QUIET_PSI = 0.1;
const QUIET_KS = 0.1;
const SIGNIFICANT_P = 0.05;

/** Judges an outside alert by its own figures, for a model that has no checked rows to test it on. */
export function judgeAlertAlone(report: DriftReport, summary: string, incident: string | undefined): Proposal {
  const figures = figuresOf(report);
  if (isQuiet(report)) {
    const rationale = `${summary} Those figures show no drift that matters.`;
    return { verdict: "IGNORE", action: null, confidence: 0.6, rationale, figures };
  }
  const coincidence = incident ? ` It coincides with an ingestion incident, so it may be a bug: "${incident}"` : "";
  const rationale = `${summary} Driftpen holds no rows to test it on, so it cannot tell whether the model is harmed.`;
  return { verdict: "ESCALATE", action: "acknowledge", confidence: 0.5, rationale: rationale + coincidence, figures };
}

/** An alert with no figure at all is not quiet: nothing in it shows health. */
export function isQuiet({ psi, ks_statistic: ks, p_value: p, drifted_features }: DriftReport): boolean {
  if (drifted_features?.length || (psi ?? 0) >= QUIET_PSI) return false;
  if (typeof p === "number" && p > SIGNIFICANT_P) return true;
  return typeof ks === "number" ? ks < QUIET_KS : typeof psi === "number";
}

function figuresOf({ psi, ks_statistic, p_value, n_samples }: DriftReport): Figure[] {
  return Object.entries({ PSI: psi, KS: ks_statistic, "p-value": p_value, Rows: n_samples })
    .filter(([, value]) => typeof value === "number")
    .map(([label, value]) => ({ label, value: String(value) }));
}
