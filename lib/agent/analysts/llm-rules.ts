import type { Case } from "@/lib/agent/case";
import { resultOf } from "@/lib/agent/tools/call";
import type { ProbeResults } from "@/lib/agent/tools/probe-results";
import { percent } from "@/lib/core/answers/changes";
import { type ProbeReport, summariseReport } from "@/lib/core/answers/probes";
import { CRITICAL_SCORE } from "@/lib/core/answers/report";
import type { Action, Concern, Figure, Proposal } from "@/lib/core/runs/proposal";
import { judgeAlertAlone } from "./alert-only";
import type { Standing } from "./standing";

/** A fall in the pass rate that no baseline should absorb, even when no single probe has collapsed. */
const MATERIAL_FALL = 0.1;
/** Makes a critical score a new question, though a lesser one was answered. */
const CRITICAL_SEVERITY = 3;

/** The built-in analyst's rules for a watched LLM. Nothing can be retrained, so the question is whether to accept. */
export function assessLlm(current: Case): Standing {
  const { cause } = current.brief;
  const probes = cause.kind === "alert" ? null : resultOf(current, "get_probe_results")?.probes;
  if (probes === undefined)
    return { needs: [{ tool: "get_probe_results", question: "What changed in the answers?" }], page: false };
  const incidents = resultOf(current, "get_pipeline_incidents")?.incidents;
  if (!incidents)
    return {
      needs: [{ tool: "get_pipeline_incidents", question: "Could a pipeline fault explain this?" }],
      page: false,
    };
  const ingestion = incidents.find(({ kind }) => kind === "ingestion")?.description;
  if (cause.kind === "alert") return { proposal: judgeAlertAlone(cause.report, cause.summary, ingestion) };
  if (!probes) {
    const rationale = `${cause.summary} There are no scored probes to judge it by.`;
    return { proposal: { verdict: "ESCALATE", action: "acknowledge", confidence: 0.5, rationale, figures: [] } };
  }
  return { proposal: judgeProbes(probes, ingestion) };
}

function judgeProbes({ report, since, failing }: ProbeResults, ingestion: string | undefined): Proposal {
  const known = { figures: figuresOf(report), rationale: summariseReport(report) };
  if (report.status !== "drifted") return { ...known, verdict: "IGNORE", action: null, confidence: 0.9 };

  const severity = (report.score ?? 0) >= CRITICAL_SCORE ? CRITICAL_SEVERITY : 1;
  const escalate = (action: Action, confidence: number, kind: Concern["kind"], why: string): Proposal => ({
    ...known,
    verdict: "ESCALATE",
    action,
    confidence,
    rationale: `${known.rationale} ${why}`,
    concern: { kind, since, subjects: failing, severity, rows: report.answers.current },
  });
  const { baseline = 0, current = 0 } = report.pass_rate ?? {};
  if (failing.length > 0 || baseline - current >= MATERIAL_FALL - 1e-9) {
    return escalate(
      "acknowledge",
      0.95,
      "harm",
      "Answers that were right are now wrong, so no new baseline is proposed.",
    );
  }
  if (ingestion) {
    return escalate(
      "acknowledge",
      0.7,
      "incident",
      `It coincides with an ingestion incident, so it may be a bug: "${ingestion}"`,
    );
  }
  const passing = report.pass_rate
    ? "The expected answers still come."
    : "No probe has an expected answer, so harm is not measured.";
  return escalate(
    "accept_baseline",
    report.pass_rate ? 0.85 : 0.7,
    "drift",
    `${passing} If the new answers will do, accept them.`,
  );
}

function figuresOf({ score, p_value, pass_rate }: ProbeReport): Figure[] {
  return [
    { label: "Score", value: `${score} of 100` },
    { label: "p-value", value: String(p_value) },
    ...(pass_rate
      ? [{ label: "Pass rate", value: `${percent(pass_rate.baseline)} → ${percent(pass_rate.current)}` }]
      : []),
  ];
}
