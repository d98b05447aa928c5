import type { Analyst } from "@/lib/agent/case";

const EVIDENCE = ["get_performance", "get_feature_stats"];

/** Puts a retrain that someone asked for before a person, beside what is measured. No analyst has a say in it. */
export const retrainRequest: Analyst = {
  reason: async ({ observations }) => (observations.length > 0 ? [] : EVIDENCE.map((tool) => ({ tool, args: {} }))),
  critique: async () => [],
  async conclude({ brief, observations }) {
    const rationale = [brief.cause, ...observations].map(({ summary }) => summary).join(" ");
    // It is a request and no finding, so it claims no more than even odds.
    return { verdict: "RETRAIN", action: "retrain", confidence: 0.5, rationale, figures: [] };
  },
};
