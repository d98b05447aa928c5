// What a check of live traffic finds. It holds figures only: users' words are in `TrafficWords`, which is stored apart.

import type { Sides } from "@/lib/core/answers/report";
import type { ContentReport } from "@/lib/core/checks/report";
import type { Segment } from "@/lib/core/models/user-rules";
import { percent, shortened } from "@/lib/core/words";

export const MEASURES = {
  answers: "Answers",
  refusals: "Refusals",
  errors: "Errors",
  invalid_json: "Invalid JSON",
  cut_short: "Answers cut short",
  empty: "Empty answers",
  latency: "Median latency",
  slow_tail: "p99 latency",
  feedback: "Bad feedback",
} as const;
export type MeasureName = keyof typeof MEASURES;

export interface Measure {
  name: MeasureName;
  /** `doubtful` leans the wrong way, unproven: it opens no problem, and closes none. */
  state: "worse" | "doubtful" | "same" | "unjudged";
  /** Shares of calls, or milliseconds. Null for the answers, and where a side has no value. */
  values: Sides<number> | null;
  /** The 95% interval of the window's value. */
  interval?: { low: number; high: number };
  p_value: number | null;
  /** The calls of this window that it was judged on. */
  calls: number;
  /** How a segment's answers differ. Those of all the calls are the report's. */
  changes?: string[];
  /** Where a topic, or a few, hold most of what got worse: its share of all calls, and of the bad ones. */
  topic?: { share: number; share_of_bad: number; is_several?: boolean; words?: string[] };
}

/** The calls that have one value in one column, against those of the reference that have it. */
export interface TrafficSegment extends Segment {
  calls: number;
  /** Those that its calls can show. */
  measures: Measure[];
}

/** How one window stands to one limit of a user's rule. */
export interface RuleReading {
  key: string;
  value: number;
  calls: number;
  /** The share of its calls by which it is past the limit, and the standard error of that. */
  excess: number;
  error: number;
}

export interface TrafficReport {
  /** These calls were made the reference, or joined one that was still too small. */
  is_reference?: true;
  measures: Measure[];
  /** How the answers to alike prompts differ, in phrases. */
  changes: string[];
  /** What else changed, in phrases: the served model, or the system prompt. */
  causes: string[];
  /** For each of the causes, the column that moved and its new value. */
  moves?: { column: "model" | "system_key"; to: string }[];
  segments?: TrafficSegment[];
  rules?: RuleReading[];
  /** The share of calls that had an alike prompt in the reference. */
  alike_share: number;
  /** The share of calls on topics that are new or have grown. Null if the prompts are as they were. */
  new_share: number | null;
}

export const UNCOMPARED: TrafficReport = { measures: [], changes: [], causes: [], alike_share: 0, new_share: null };

export interface Example {
  measure: MeasureName;
  /** The reference's has an alike prompt, where there is one. */
  baseline: Example["current"] | null;
  /** Its note is the figure that the measure is about, where the words do not show it. */
  current: { prompt: string; answer: string; note?: string };
}

export interface TrafficWords {
  examples: Example[];
  topics: Partial<Record<MeasureName, string[]>>;
  /** What is new in them, by the test of a column of text. */
  prompts: ContentReport | null;
  /** The commonest prompts of calls that went wrong, and of all. */
  probes: string[];
}

export function isOfLatency(name: MeasureName): boolean {
  return name === "latency" || name === "slow_tail";
}

export function formatMeasure(name: MeasureName, value: number): string {
  if (!isOfLatency(name)) return percent(value);
  return value < 1000 ? `${Math.round(value)} ms` : `${Number((value / 1000).toPrecision(2))} s`;
}

const MOST_CHANGES_TOLD = 3;
const NAME_LENGTH = 60;

export function describeSegment({ column, value }: Segment): string {
  return `${shortened(column, NAME_LENGTH)} = ${shortened(value, NAME_LENGTH)}`;
}

/** One sentence for a measure that got worse. */
export function describeMeasure(measure: Measure & { segment?: Segment }, changes: string[]): string {
  const { name, values, topic, segment } = measure;
  const within = segment ? ` where ${describeSegment(segment)}` : "";
  const told = (measure.changes ?? changes).slice(0, MOST_CHANGES_TOLD);
  if (!values) return `The answers to similar prompts have changed${within}: ${told.join("; ")}.`;
  const [before, now] = [values.baseline, values.current].map((value) => formatMeasure(name, value));
  const about = topic?.words ? ` (${topic.words.join(", ")})` : "";
  const [subject, verb] = topic?.is_several ? ["A few topics", "have"] : ["One topic", "has"];
  const where = topic
    ? ` ${subject}${about}, with ${percent(topic.share)} of the calls, ${verb} ${percent(topic.share_of_bad)} of the bad ones.`
    : "";
  return `${name === "slow_tail" ? "The " : ""}${MEASURES[name]} went from ${before} to ${now}${within}.${where}`;
}

/** The measures of all the calls, and then those of each segment. */
export function listMeasures({
  measures,
  segments = [],
}: Pick<TrafficReport, "measures" | "segments">): (Measure & { segment?: Segment })[] {
  const parts = segments.flatMap(({ column, value, measures }) =>
    measures.map((measure) => ({ ...measure, segment: { column, value } })),
  );
  return [...measures, ...parts];
}

/** Whether making these calls the reference would end a problem, or let segments be judged at all. */
export function isWorthAccepting(report: TrafficReport): boolean {
  const { segments = [] } = report;
  const isUnjudged = segments.length > 0 && segments.every(({ measures }) => measures.length === 0);
  return isUnjudged || listMeasures(report).some(({ state }) => state === "worse");
}

/** Who changed, in a few words. */
export function headlineOf(report: TrafficReport): string {
  if (report.is_reference) return "These calls are the reference";
  const worse = listMeasures(report).filter(({ state }) => state === "worse");
  if (worse.some(({ name }) => name === "answers"))
    return worse.every(({ name }) => name === "answers") ? "The model changed" : "The model changed, and got worse";
  if (worse.length > 0) return "The application got worse";
  if (report.measures.every(({ state }) => state === "unjudged")) return "There are too few calls to judge";
  return report.new_share === null ? "No change is shown" : "The users changed, and quality holds";
}

export function describeFindings(report: TrafficReport): string[] {
  const worse = report.measures.filter(({ state }) => state === "worse");
  return [
    ...worse.map((measure) => describeMeasure(measure, report.changes)),
    ...(report.causes.length > 0 ? [`Since the reference, ${report.causes.join(", and ")}.`] : []),
    ...describeUsers(report),
  ];
}

export function describeUsers({ new_share, measures }: TrafficReport): string[] {
  const isBlind = measures.find(({ name }) => name === "answers")?.state === "unjudged";
  return [
    ...(new_share ? [`${percent(new_share)} of the calls are on topics that are new, or have grown.`] : []),
    ...(isBlind ? ["Too few prompts are like the reference's for the answers to be compared."] : []),
  ];
}
