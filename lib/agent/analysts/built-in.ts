import type { Analyst, Case } from "@/lib/agent/case";
import { resultOf, type ToolName } from "@/lib/agent/tools/call";
import type { Proposal } from "@/lib/core/runs/proposal";
import { judgeAlertAlone } from "./alert-only";
import { assessLlm } from "./llm-rules";

/** Where the rules stand on a case: at a conclusion, or at a question that one tool answers. */
export type Standing = { proposal: Proposal } | { tool: ToolName; question: string };

/** Reasons from real tool results by explicit rules, with no LLM. */
export const builtInAnalyst: Analyst = {
  async reason(current) {
    const standing = assess(current);
    return "tool" in standing ? [{ tool: standing.tool, args: {} }] : [];
  },
  async critique(current) {
    const standing = assess(current);
    return "question" in standing ? [standing.question] : [];
  },
  async conclude(current) {
    const standing = assess(current);
    if ("proposal" in standing) return standing.proposal;
    const rationale = `${current.brief.cause.summary} The evidence stayed short. ${standing.question}`;
    return { verdict: "ESCALATE", action: "acknowledge", confidence: 0.3, rationale, figures: [] };
  },
};

function assess(current: Case): Standing {
  if (current.brief.model.kind === "llm") return assessLlm(current);
  const { cause } = current.brief;
  const incidents = resultOf(current, "get_pipeline_incidents")?.incidents;
  if (!incidents || cause.kind !== "alert") {
    return { tool: "get_pipeline_incidents", question: "Could a pipeline fault explain this?" };
  }
  const ingestion = incidents.find(({ kind }) => kind === "ingestion");
  return { proposal: judgeAlertAlone(cause.report, cause.summary, ingestion?.description) };
}
