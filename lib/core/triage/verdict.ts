import type { Proposal } from "@/lib/core/runs/proposal";
import { findAnswer } from "./asked";
import * as conclusions from "./conclusions";
import type { Evidence, Harm, PerformanceEvidence } from "./evidence";
import { isBeyondDoubt, mendsHarm } from "./mending";

/** The damage at which harm that retraining does not mend is worth a page; and the same while it may yet mend it. */
const LASTING = 1.5;
const LASTING_IF_HOPEFUL = 6;
/** Harm of fewer windows than this has given a trial little to learn from. */
const WINDOWS_FOR_FAIR_TRIAL = 3;
/** Of the loss. A class that is lost amid more harm than this is one sign of that harm, and not news of its own. */
const SMALL_CLASS_HARM = 0.25;

export type Subject = keyof Evidence;

/** The rules stand at a conclusion, or at evidence that they lack. A `page` waits on it when it is to back one up. */
export type Standing = { proposal: Proposal } | { lacks: Subject[]; page: boolean };

/**
 * The verdict, from the evidence alone. The server and the backtest both fetch what it lacks and ask again.
 * `alerted` is an outside detector's word that the inputs drifted.
 */
export function decide(evidence: Partial<Evidence>, alerted = false): Standing {
  if (!has(evidence, "inputs")) return { lacks: ["inputs"], page: false };
  if (evidence.inputs.status === "broken") {
    if (!has(evidence, "incidents", "earlier")) return backUp(evidence, "incidents", "earlier");
    // A column that no longer varies teaches a model nothing false, as other faults would.
    const canLiveWith = evidence.inputs.findings.every(
      ({ kind, severity }) => severity !== "broken" || kind === "stuck_value",
    );
    return (canLiveWith ? askThenAccept : askOnce)(evidence, conclusions.brokenData(evidence));
  }
  if (!has(evidence, "performance")) return { lacks: ["performance"], page: false };

  const drifted = alerted || evidence.inputs.status === "drifted";
  const { performance } = evidence;
  const harm = performance?.harm;
  if (harm && (harm.clear || harm.relapse || drifted)) return decideOnHarm(evidence, performance, harm);
  return drifted ? decideOnDrift(evidence) : { proposal: conclusions.nothingWrong(evidence) };
}

type With<Known extends Subject> = Partial<Evidence> & Pick<Evidence, Known>;
type Examined = With<"inputs" | "performance">;

function decideOnHarm(evidence: Examined, performance: PerformanceEvidence, harm: Harm): Standing {
  const tests: Subject[] = performance.newly_promoted ? ["trial", "succession"] : ["trial"];
  if (!has(evidence, "incidents", "earlier")) return backUp(evidence, "incidents", "earlier", ...tests);
  if (evidence.incidents.length > 0) return askOnce(evidence, conclusions.duringIncident(evidence));
  if (tests.some((subject) => evidence[subject] === undefined)) return backUp(evidence, ...tests);

  const { trial, earlier } = evidence;
  const outcome = trial?.outcome;
  if (evidence.succession?.worse) return explained(evidence, conclusions.badPromotion(evidence, harm));
  if (trial?.outcome === "helps" && !mendsHarm(trial, harm) && !isBeyondDoubt(trial)) {
    // A person who was told that retraining does not mend this harm would learn nothing new.
    const unmended = conclusions.lastingHarm(evidence, harm);
    if (findAnswer(earlier, unmended.action, unmended.concern)) return askOnce(evidence, unmended);
  }
  if (outcome === "helps" || (outcome === "inconclusive" && harm.clear)) {
    return explained(evidence, conclusions.mendableHarm(evidence, harm));
  }
  const young = harm.windows < WINDOWS_FOR_FAIR_TRIAL;
  const lasting = harm.clear && harm.damage >= (young || outcome === "promising" ? LASTING_IF_HOPEFUL : LASTING);
  const lost = harm.lost_class !== null && (!young || harm.share < SMALL_CLASS_HARM);
  if (lasting || lost) return explained(evidence, conclusions.lastingHarm(evidence, harm));
  return { proposal: conclusions.passingHarm(evidence, harm) };
}

function decideOnDrift(evidence: Examined): Standing {
  const { performance } = evidence;
  const measured = performance?.recent && performance.latest_is_labelled;
  if (performance && !measured && evidence.estimate === undefined) return { lacks: ["estimate"], page: false };
  if (!has(evidence, "incidents")) return { lacks: ["incidents"], page: false };

  if (performance?.doubt && evidence.incidents.length === 0) {
    if (!has(evidence, "trial")) return { lacks: ["trial"], page: false };
    if (evidence.trial?.outcome === "helps") {
      if (!has(evidence, "earlier")) return backUp(evidence, "earlier");
      return explained(evidence, conclusions.outdone(evidence, evidence.trial));
    }
  }

  // Labels on the newest rows leave no room for an estimate.
  const estimate = measured ? null : evidence.estimate;
  const feared = estimate && (estimate.harmed || estimate.vanished_class !== null) ? estimate : null;
  if (evidence.incidents.length === 0 && (measured || estimate) && !feared) {
    return { proposal: conclusions.harmlessDrift(evidence) };
  }
  if (!has(evidence, "earlier")) return backUp(evidence, "earlier");
  if (evidence.incidents.length > 0) return askOnce(evidence, conclusions.duringIncident(evidence));
  if (feared) return explained(evidence, conclusions.estimatedHarm(evidence, feared));
  return (evidence.inputs.status === "drifted" ? askThenAccept : askOnce)(
    evidence,
    conclusions.unjudgedDrift(evidence),
  );
}

/** An explanation changes no verdict, so it is fetched only for a question that a person will see. */
function explained(evidence: With<"inputs" | "earlier">, question: conclusions.Question): Standing {
  const standing = askOnce(evidence, question);
  const pages = standing.proposal.verdict !== "IGNORE";
  return pages && evidence.explanation === undefined ? backUp(evidence, "explanation") : standing;
}

/** A change that a person has heard of, and that stays, would blind every later check unless it becomes the reference. */
function askThenAccept(evidence: With<"inputs" | "earlier">, question: conclusions.Question): Standing {
  const standing = askOnce(evidence, question);
  if (standing.proposal.action || !evidence.inputs.lasting) return standing;
  return askOnce(evidence, conclusions.newNormal(evidence, question));
}

function askOnce({ earlier }: With<"earlier">, question: conclusions.Question): { proposal: Proposal } {
  const answer = findAnswer(earlier, question.action, question.concern);
  return { proposal: answer ? conclusions.alreadyAnswered(question, answer) : question };
}

function has<Given extends Partial<Evidence>, Known extends Subject>(
  evidence: Given,
  ...subjects: Known[]
): evidence is Given & Pick<Evidence, Known> {
  return subjects.every((subject) => evidence[subject] !== undefined);
}

function backUp(evidence: Partial<Evidence>, ...subjects: Subject[]): Standing {
  return { lacks: subjects.filter((subject) => evidence[subject] === undefined), page: true };
}
