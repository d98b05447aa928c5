// Each kind of evidence in a sentence or two, for tools' summaries, causes and rationales alike.
import { listed } from "@/lib/core/checks/findings/wording";
import { formatMetric, METRIC_LABELS, metricName } from "@/lib/core/metrics/catalogue";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import { formatPart, labelOf, SHARE_FLAGGED } from "@/lib/core/models/user-rules";
import { describeTraffic } from "@/lib/core/traffic/page";
import { counted, percent, shortened } from "@/lib/core/words";
import type {
  EstimateEvidence,
  Evidence,
  Explanation,
  FeatureStats,
  LedgerEvidence,
  Moment,
  PartHarm,
  PerformanceEvidence,
  Succession,
  VersionEvidence,
} from "./evidence";
import type { Problem, Reason } from "./problem";

const MOST_NAMED = 3;
const NAME_LENGTH = 60;
const LIST = new Intl.ListFormat("en-GB");

const quoted = (name: string): string => `"${shortened(name, NAME_LENGTH)}"`;
const classNamed = (name: string): string => `the class ${quoted(name)}`;

export function withInterval(metric: Metric, { value, low, high }: Estimate): string {
  return `${formatMetric(metric, value)} (${formatMetric(metric, low)} to ${formatMetric(metric, high)})`;
}

export function describeInputs(inputs: FeatureStats): string {
  const { status, rows, findings, drifted, columns_drifted, columns_checked, multivariate } = inputs;
  if (inputs.traffic) return describeTraffic(inputs.traffic, rows.current);
  if (status === "insufficient_data") return `With ${counted(rows.current, "row")}, the inputs cannot be judged.`;
  if (status === "stable") return `No column drifted in ${counted(rows.current, "row")}.`;
  if (status === "broken") {
    const faults = findings.filter(({ severity }) => severity === "broken").slice(0, MOST_NAMED);
    return `The data is broken. ${faults.map(({ message }) => message).join(" ")}`;
  }
  if (inputs.only_label_moved) return `No input drifted, but the label ${shortened(drifted[0].name, NAME_LENGTH)} did.`;
  if (drifted.length === 0) {
    const columns = LIST.format(multivariate?.columns.slice(0, MOST_NAMED) ?? []);
    return `No column drifted alone, but the relation between ${columns || "them"} did.`;
  }
  const named = drifted
    .slice(0, MOST_NAMED)
    .map(({ name, psi }) => `${shortened(name, NAME_LENGTH)}${psi === null ? "" : ` (PSI ${psi.toFixed(2)})`}`);
  const lead = columns_drifted > MOST_NAMED ? ", led by" : ":";
  return `${columns_drifted} of ${counted(columns_checked, "column")} drifted${lead} ${LIST.format(named)}.`;
}

export function describePerformance(performance: PerformanceEvidence | null): string {
  if (!performance) return "The model has no predictions to measure.";
  const { metric, bar, recent, harm, labels } = performance;
  if (!recent) {
    const lack = bar ? "Too few labelled rows test the champion yet." : "The champion has no expected level yet.";
    return `${lack} ${describeLabels(labels)}`;
  }
  const { now, expected, rows, of_class } = recent;
  const own = of_class === undefined ? metric : "precision";
  const isOfSegments = performance.parts?.worst.some(({ segment }) => segment);
  const lead = isOfSegments ? `In all segments together, ${metricName(own)}` : METRIC_LABELS[own];
  const name = of_class === undefined ? lead : `${lead} of ${classNamed(of_class)}`;
  const skew = performance.is_skewed ? ", which are unlike the rest" : "";
  const figures = `${name} is ${withInterval(metric, now)} on ${counted(rows, "labelled row")}${skew}`;
  const lost = harm?.lost_class;
  const loss = lost
    ? ` Recall of ${classNamed(lost.name)} fell from ${percent(lost.bar_recall)} to ${percent(lost.recall)}, on ${counted(lost.rows, "row")}.`
    : "";
  const weighted = performance.weighted_by
    ? ` Figures are weighted by ${shortened(performance.weighted_by, NAME_LENGTH)}.`
    : "";
  const parts = describeParts(performance)
    .map((sentence) => `${sentence} `)
    .join("");
  return `${parts}${figures}, against an expected ${formatMetric(metric, expected)}.${loss}${weighted} ${describeLabels(labels)}`;
}

/** Empty where no part is harmed and no cause is known. */
function describeParts({ parts, share_flagged, advice, version_change }: PerformanceEvidence): string[] {
  const named = parts?.worst.slice(0, MOST_NAMED) ?? [];
  const more = (parts?.count ?? 0) - named.length;
  const [flagged, usual] = share_flagged?.map((share) => formatPart(SHARE_FLAGGED, share)) ?? [];
  const inUse =
    typeof advice?.in_use === "number" ? `It flags from a score of ${Number(advice.in_use.toPrecision(3))}. ` : "";
  return [
    ...named.map(describePart),
    more > 0 && `The harm is in ${counted(more, "more segment")} too.`,
    flagged && `The model flags ${flagged} of the rows, against a usual ${usual}.`,
    advice &&
      `${inUse}A threshold of ${advice.threshold} would bring recall to ${formatMetric("recall", advice.recall)} and precision to ${formatMetric("precision", advice.precision)}, with no retrain.`,
    version_change &&
      `A likely cause is that the version changed from ${quoted(version_change.from)} to ${quoted(version_change.to)}.`,
  ].filter((sentence) => typeof sentence === "string");
}

function describePart({ kind, metric, segment, now, expected }: PartHarm): string {
  const where = segment
    ? ` where ${shortened(segment.column, NAME_LENGTH)} = ${shortened(segment.value, NAME_LENGTH)}`
    : "";
  const lead = `${labelOf(metric)}${where} is ${formatPart(metric, now.value)}`;
  if (kind !== "rule") return `${lead}, against an expected ${formatPart(metric, expected)}.`;
  return `${lead}, which is ${now.value > expected ? "above" : "below"} your rule's ${expected}.`;
}

const STANDINGS = {
  better: "is clearly better than",
  worse: "is clearly worse than",
  unclear: "is not clearly better or worse than",
};

export function describeVersion({ name, metric, is_shadow, standing, rows, ...found }: VersionEvidence): string {
  const lead = `The ${is_shadow ? "shadow" : "canary"} version ${quoted(name)} ${STANDINGS[standing]} the champion.`;
  const on = is_shadow ? `On the same ${counted(rows, "row")}` : `On its own ${counted(rows, "row")}`;
  const figures = `${metricName(metric)} is ${formatMetric(metric, found.value)}, against the champion's ${formatMetric(metric, found.champion)}`;
  const held = found.losses.length > 0 ? `It is a trade-off: ${LIST.format(found.losses)}.` : "Every guard held.";
  return `${lead} ${on} its ${figures}.${standing === "better" ? ` ${held}` : ""}`;
}

export function describeOtherVersion(name: string): string {
  return `The newest rows were scored by ${quoted(name)}, which is not the champion.`;
}

export function describeLabels({ state, share, skewed_by, whole_class }: PerformanceEvidence["labels"]): string {
  if (share === 0) return "The newest window's rows have no labels yet.";
  // Figures that stand before this are then of an earlier window.
  const window = state === "provisional" ? "newest window" : "window";
  const have = `${share === 1 ? "All" : percent(Math.min(share, 0.99))} of the ${window}'s rows have a label`;
  if (state === "complete") return `${have}.`;
  if (state === "fair") return `${have}, and they are like the rest.`;
  const unlike = skewed_by ? `they differ from the rest in ${shortened(skewed_by, NAME_LENGTH)}` : "they are few";
  if (state === "provisional") return `${have}. They are provisional, since ${unlike}.`;
  const which = whole_class === undefined ? unlike : `they are those predicted as ${classNamed(whole_class)}`;
  return `${have}, and ${which}. The rest are unseen.`;
}

export function describeEstimate(estimate: EstimateEvidence | null): string {
  if (!estimate) return "With no labels to learn from, performance cannot be estimated.";
  const { vanished_class, decision } = estimate;
  const { metric, now, expected } = decision && !estimate.harmed ? decision : estimate;
  const figures = `${withInterval(metric, now)}, against a usual ${formatMetric(metric, expected)}`;
  const vanished = vanished_class ? `The model has all but stopped predicting ${classNamed(vanished_class)}. ` : "";
  return `${vanished}Estimated without labels, ${metricName(metric)} is ${figures}.${describeUnlearned("The estimate", estimate.unlearned)}`;
}

function describeUnlearned(subject: string, columns: string[] = []): string {
  const names = listed(columns.map((name) => shortened(name, NAME_LENGTH)));
  return columns.length === 0 ? "" : ` ${subject} cannot read text or embeddings, and does without ${names}.`;
}

export function describeLedger(ledger: Evidence["ledger"]): string {
  return describeWaiting(ledger) + describeUnlearned("The standby", ledger?.unlearned);
}

function describeWaiting(ledger: Evidence["ledger"]): string {
  if (!ledger?.history.length) return "No labelled rows have tested a fresh model yet.";
  const { metric, saving, cost, price, since_time, is_due, lacks_standby } = ledger;
  if (lacks_standby && !is_due) return "The built-in learner cannot stand in for your model, so no saving is known.";
  if (!saving) return "A fresh model would have done no better.";
  const since = since_time ? `Since ${since_time.slice(0, 10)}` : `On the last ${counted(saving.rows, "row")}`;
  const lead = `${since} a fresh model would have ${describeSaving(metric, saving)}`;
  return is_due
    ? lead
    : `${lead} That is ${cost > price ? "not yet sure" : `${percent(cost / price)} of a page's price`}.`;
}

function describeSaving(metric: Metric, { gain, rows, share }: NonNullable<LedgerEvidence["saving"]>): string {
  const total = (gain.value * rows).toLocaleString("en-US", { maximumSignificantDigits: 2 });
  if (metric === "accuracy") return `made ${percent(share)} fewer errors. Waiting has cost about ${total} of them.`;
  if (metric === "mae") return `had ${percent(share)} less error. Waiting has cost about ${total} in absolute error.`;
  const cost = `Waiting has cost ${withInterval(metric, gain)} of ${metricName(metric)} on ${counted(rows, "row")}.`;
  return `had ${percent(share)} less loss. ${cost}`;
}

const PROBLEMS: Record<Reason, string> = {
  fault: "a fault in the rows",
  incident: "a change during an incident",
  bad_promotion: "a promotion that went badly",
  outdone: "a gain to be had from retraining",
  harm: "harm to the model",
  estimated_harm: "likely harm to the model",
  unjudged_drift: "drift that cannot be judged",
  part_harm: "harm to a segment, or to the model's decisions",
  broken_rule: "a broken rule",
  better_version: "a better version beside the champion",
  worse_canary: "a canary that does worse than the champion",
  changed_answers: "a change in the answers to alike prompts",
  worse_traffic: "harm to the application's calls",
};

export function describeProblem({ signal, question }: Problem): string {
  return `There is ${PROBLEMS[signal.reason]}, which ${question ? "needs an answer" : "has been answered"}.`;
}

export function describeProblems(problems: Problem[]): string {
  return problems.map(describeProblem).join(" ") || "No problem is open.";
}

export function describeSuccession(succession: Succession | null): string {
  if (!succession) return "There is no earlier champion to compare with.";
  const { metric, champion, predecessor, same_rows } = succession;
  const theirs = `${formatMetric(metric, predecessor)} on ${same_rows ? "the same rows" : "its last rows"}`;
  return `On its latest rows the champion's ${metricName(metric)} is ${formatMetric(metric, champion)}, and its predecessor's is ${theirs}.`;
}

/** Empty when nothing was found. */
export function describeExplanation(explanation: Explanation | null): string {
  if (!explanation) return "";
  const { drivers, segment, onset, earlier_season } = explanation;
  const [driver] = drivers;
  const sentences = [
    onset && `It began ${when(onset)}.`,
    driver &&
      `Of the drifted columns the model leans most on ${shortened(driver.name, NAME_LENGTH)} (${percent(driver.importance)}).`,
    segment &&
      `The ${percent(segment.row_share)} of rows where ${segment.description} hold ${percent(segment.share)} of the new errors.`,
    earlier_season && `The inputs looked the same ${when(earlier_season)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function when({ window, time }: Moment): string {
  if (time) return `around ${time.slice(0, 10)}`;
  return window === null ? "in a part of the reference" : `in window ${window}`;
}
