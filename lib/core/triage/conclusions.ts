// The wording, figures and confidence of each verdict.

import type { Action, Concern, Figure, Proposal } from "@/lib/core/investigations/proposal";
import { formatMetric, METRIC_LABELS } from "@/lib/core/metrics/catalogue";
import { T_QUANTILE } from "@/lib/core/metrics/jackknife";
import { formatPart, labelOf } from "@/lib/core/models/user-rules";
import { argueFromTraffic } from "@/lib/core/traffic/page";
import { percent, shortened } from "@/lib/core/words";
import { CHANCE_OF_FAULT, chanceOfHarm, chanceOfHolding, chanceOfPassing, EVEN_ODDS } from "./confidence";
import type { EarlierRun, Evidence, VersionEvidence } from "./evidence";
import type { Answer, Signal } from "./problem";
import {
  describeEstimate,
  describeExplanation,
  describeInputs,
  describeLedger,
  describeOtherVersion,
  describePerformance,
  describeSuccession,
  describeVersion,
  withInterval,
} from "./sentences";

export type ConcernProposal = Proposal & { action: Action; concern: Concern };
type Known = Partial<Evidence> & Pick<Evidence, "inputs">;

const NOTE_LENGTH = 200;
const NAME_LENGTH = 30;

/** Where no problem is open. */
export function nothingToAsk(evidence: Known): Proposal {
  const { inputs, performance, estimate } = evidence;
  if (inputs.traffic)
    return { verdict: "IGNORE", action: null, ...argueFromTraffic(inputs.traffic), confidence: EVEN_ODDS };
  const judged = estimate ?? performance?.recent;
  const confidence = judged ? 1 - chanceOfHarm(judged) : EVEN_ODDS;
  const ignore = (lead: string): Proposal => conclude(null, lead, evidence, confidence);
  if (performance?.harm || performance?.parts || estimate?.harmed)
    return ignore("The model dipped, but not yet by enough to page for.");
  if (estimate) return ignore("The drift looks harmless so far. Labels will tell.");
  if (judged && inputs.status === "drifted") {
    return ignore(`The ${inputs.only_label_moved ? "label" : "inputs"} drifted, but no harm is shown.`);
  }
  if (judged) return ignore("No harm is shown.");
  return ignore(
    inputs.status === "stable" ? "Nothing has changed that can be seen." : "There is too little to judge by.",
  );
}

export function ask(evidence: Known, signal: Signal): Proposal {
  const { traffic } = evidence.inputs;
  if (traffic) return { verdict: "ESCALATE", action: signal.action, ...argueFromTraffic(traffic) };
  const isOfVersion = signal.reason === "better_version" || signal.reason === "worse_canary";
  const version = evidence.performance?.versions?.find(({ name }) => isOfVersion && name === signal.subjects[0]);
  if (version)
    return { verdict: "ESCALATE", action: signal.action, ...argueForVersion(version), version: version.name };
  const [lead, confidence] = argue(evidence, signal);
  return conclude(signal.action, lead, evidence, confidence);
}

export function argueForVersion(version: VersionEvidence): Pick<Proposal, "confidence" | "rationale" | "figures"> {
  const { metric, value, champion, gain, is_shadow, rows } = version;
  const figures = [
    { label: `${METRIC_LABELS[metric]}, ${is_shadow ? "shadow" : "canary"}`, value: formatMetric(metric, value) },
    { label: "Champion", value: formatMetric(metric, champion) },
    { label: "Gain", value: withInterval(metric, gain) },
    { label: "Rows compared", value: rows.toLocaleString("en-US") },
  ];
  return { confidence: chanceOfHolding(gain), rationale: describeVersion(version), figures };
}

function argue({ performance, estimate, ledger }: Known, { reason, action }: Signal): [lead: string, chance: number] {
  const harm = performance?.harm;
  const shortfall = estimate ?? harm;
  const ofHarm = shortfall ? chanceOfHarm(shortfall) : EVEN_ODDS;
  switch (reason) {
    case "fault":
      return ["Fix the pipeline, or mark the finding as normal. No model will learn from the fault.", CHANCE_OF_FAULT];
    case "incident":
      return ["The change coincides with an ingestion incident, so it may be a bug and not the world.", EVEN_ODDS];
    case "bad_promotion":
      return ["The new champion does worse than expected, and worse than the one it replaced.", ofHarm];
    case "outdone": {
      const isWorse = harm?.clear || (harm?.z ?? 0) > T_QUANTILE || performance?.parts;
      const lead = isWorse ? "The model got worse, and retraining helps." : "A fresh model would do better.";
      return [lead, chanceOfPassing(ledger ?? null)];
    }
    case "harm":
      if (action === "retrain") return ["The model got worse, and your trainer may fix it.", EVEN_ODDS];
      return harm?.clear
        ? ["The model got worse, and retraining is not shown to fix it.", ofHarm]
        : ["The model has lost a class, and retraining is not shown to fix it.", CHANCE_OF_FAULT];
    case "part_harm": {
      const isDecision = performance?.parts?.worst[0].kind === "decision";
      return [
        isDecision ? "The model's decisions got worse." : "The model got worse for some of its rows.",
        CHANCE_OF_FAULT,
      ];
    }
    case "changed_answers":
    case "worse_traffic":
      return ["The calls have changed.", CHANCE_OF_FAULT];
    case "broken_rule":
      return ["One of your rules is broken.", CHANCE_OF_FAULT];
    case "better_version":
    case "worse_canary":
      return ["Another version scores rows beside the champion.", EVEN_ODDS];
    case "estimated_harm":
      if (estimate?.decision)
        return [
          "The model's decisions probably got worse, and no labels have come yet to confirm it.",
          chanceOfHarm(estimate.decision),
        ];
      if (harm?.clear) return ["The model is probably harmed, and no labels have come yet to confirm it.", ofHarm];
      return estimate?.vanished_class
        ? ["The model may be missing a whole class, and no labels have come yet to confirm it.", EVEN_ODDS]
        : [
            "The model's decisions looked worse in recent windows, and no labels have come yet to settle it.",
            EVEN_ODDS,
          ];
    case "unjudged_drift":
      return action === "accept_baseline"
        ? ["The change has lasted. Make these rows the reference, so that later checks can see past it.", EVEN_ODDS]
        : ["The rows drifted, and nothing shows whether that harms the model.", EVEN_ODDS];
  }
}

export function alreadyAnswered(
  { rationale, confidence, figures, concern }: Proposal,
  { approval, action, note }: Pick<EarlierRun, "approval" | "action" | "note">,
): Proposal {
  const answer = approval === "approved" && action === "acknowledge" ? "acknowledged" : approval;
  const quoted = note ? ` ("${shortened(note, NOTE_LENGTH)}")` : "";
  const lead = `This was already asked and ${answer}${quoted}, and has not got much worse since.`;
  return { verdict: "IGNORE", action: null, confidence, rationale: `${lead} ${rationale}`, figures, concern };
}

export function asEarlierRun({ decision, actions, note }: Answer): Parameters<typeof alreadyAnswered>[1] {
  return { approval: decision === "approve" ? "approved" : "rejected", action: actions.at(-1) ?? null, note };
}

/** The conclusion, then each piece of evidence that was read. */
function conclude(action: Action | null, lead: string, evidence: Known, confidence: number): Proposal {
  const { inputs, incidents, performance, estimate, succession, ledger, explanation } = evidence;
  const sentences = [
    lead,
    inputs.other_version && describeOtherVersion(inputs.other_version),
    incidents?.[0] && `An ingestion incident says: ${quotedAsSentence(incidents[0].description)}`,
    performance !== undefined && describePerformance(performance),
    estimate !== undefined && describeEstimate(estimate),
    succession && describeSuccession(succession),
    ledger && describeLedger(ledger),
    describeInputs(inputs),
    explanation && describeExplanation(explanation),
  ];
  return {
    verdict: action === null ? "IGNORE" : action === "retrain" ? "RETRAIN" : "ESCALATE",
    action,
    confidence: Math.round(100 * confidence) / 100,
    rationale: sentences.filter(Boolean).join(" "),
    figures: figuresOf(evidence, action),
  };
}

function quotedAsSentence(text: string): string {
  return /[.?!]$/.test(text) ? `"${text}"` : `"${text}".`;
}

/** The figures stand beside Approve, so a gain is shown only for the action that would bring it. */
export function figuresOf(evidence: Known, action: Action | null): Figure[] {
  const { inputs, performance, estimate, ledger, succession } = evidence;
  const figures: Figure[] = (performance?.parts?.worst.slice(0, 1) ?? []).map((part) => ({
    label: `${labelOf(part.metric)}${part.segment ? `, ${shortened(part.segment.value, NAME_LENGTH)}` : ""}`,
    value: `${formatPart(part.metric, part.expected)} → ${formatPart(part.metric, part.now.value)}`,
  }));
  if (performance?.recent) {
    const { now, expected, of_class } = performance.recent;
    const metric = of_class === undefined ? performance.metric : "precision";
    figures.push({ label: `${METRIC_LABELS[metric]} now`, value: formatMetric(metric, now.value) });
    figures.push({ label: "Expected", value: formatMetric(metric, expected) });
  }
  if (estimate) {
    const { metric, now } = estimate;
    figures.push({ label: `${METRIC_LABELS[metric]}, estimated`, value: formatMetric(metric, now.value) });
    figures.push({ label: "Usual estimate", value: formatMetric(metric, estimate.expected) });
  }
  if (action === "rollback" && succession) {
    figures.push({ label: "Previous champion", value: formatMetric(succession.metric, succession.predecessor) });
  }
  if (action === "retrain" && ledger?.saving) {
    figures.push({ label: "A fresh model's gain", value: withInterval(ledger.metric, ledger.saving.gain) });
  }
  if (performance) figures.push({ label: "Rows with labels", value: percent(performance.labels.share) });
  return [...figures, { label: "Columns drifted", value: `${inputs.columns_drifted} of ${inputs.columns_checked}` }];
}
