// What a person is told of a traffic model's problem. A channel may cut it short, so what is newest comes first.
import { greatest, max } from "d3-array";
import type { Figure, Proposal } from "@/lib/core/investigations/proposal";
import { formatPart, labelOf, type Segment } from "@/lib/core/models/user-rules";
import { CHANCE_OF_FAULT } from "@/lib/core/triage/confidence";
import { counted } from "@/lib/core/words";
import { describeMeasure, describeSegment, describeUsers, formatMeasure, headlineOf, MEASURES } from "./report";
import { type Onset, standsOut, type TrafficEvidence, type Worse } from "./signal";

const MOST_SEGMENTS_TOLD = 3;

interface Told extends Onset {
  label: string;
  sentence: string;
  figure?: string;
}

export function describeTraffic(evidence: TrafficEvidence, calls: number): string {
  const labels = listTold(evidence).map(({ label }) => label[0].toLowerCase() + label.slice(1));
  return `${leadOf(evidence)}, in ${counted(calls, "call")}${labels.length > 0 ? `: ${labels.join("; ")}` : ""}.`;
}

export function argueFromTraffic(evidence: TrafficEvidence): Omit<Proposal, "verdict" | "action"> {
  const { report, moved = [] } = evidence;
  const told = listTold(evidence);
  const newest = greatest(told, ({ since }) => since);
  const { fresh = [], known = [] } = Object.groupBy(told, ({ since }) => (since === newest?.since ? "fresh" : "known"));
  // A move that came windows before the harm did is seldom its cause, so it is told with its own date.
  const causes = report.causes.map((cause, at) => ({ cause, onset: moved.at(at) }));
  const { meanwhile = [], apart = [] } = Object.groupBy(causes, ({ onset }) =>
    !onset || onset.since === newest?.since ? "meanwhile" : "apart",
  );
  const sentences = [
    `${leadOf(evidence)}${newest?.since_time ? `, since ${newest.since_time.slice(0, 16).replace("T", " ")} UTC` : ""}.`,
    ...fresh.map(({ sentence }) => sentence),
    ...(meanwhile.length > 0 ? [`Meanwhile, ${meanwhile.map(({ cause }) => cause).join(", and ")}.`] : []),
    ...Map.groupBy(known, dayOf)
      .entries()
      .map(([day, own]) => `Still, since ${day}: ${own.map(({ sentence }) => sentence).join(" ")}`),
    ...apart.map(({ cause, onset }) => `From ${dayOf(onset)}, ${cause}.`),
    ...describeUsers(report),
  ];
  const figures = [...fresh, ...known].flatMap(({ label, figure }): Figure[] =>
    figure ? [{ label, value: figure }] : [],
  );
  return { confidence: CHANCE_OF_FAULT, rationale: sentences.join(" "), figures };
}

function leadOf({ report, worse, broken = [] }: TrafficEvidence): string {
  const newest = max([...worse, ...broken], ({ since }) => since);
  const fresh = worse.filter(({ since }) => since === newest);
  if (fresh.length > 0) return headlineOf({ ...report, measures: fresh });
  return broken.length > 0 ? "One of your rules is broken" : headlineOf(report);
}

function dayOf(onset?: Onset): string {
  return onset?.since_time?.slice(0, 10) ?? `check ${onset?.since}`;
}

function listTold({ worse, broken = [] }: TrafficEvidence): Told[] {
  const segments = worse.filter((each) => each.segment && standsOut(each, worse));
  const shown = worse.filter((each) => !each.segment || segments.slice(0, MOST_SEGMENTS_TOLD).includes(each));
  const untold = segments.slice(MOST_SEGMENTS_TOLD);
  const rules = broken.map(({ metric, segment, side, limit, value, since, since_time }): Told => {
    const [now, allowed] = [value, limit].map((each) => formatPart(metric, each));
    const within = segment ? ` where ${describeSegment(segment)}` : "";
    const sentence = `${labelOf(metric)} is ${now}${within}, ${side} your limit of ${allowed}.`;
    return {
      since,
      since_time,
      sentence,
      label: labelIn(labelOf(metric), segment),
      figure: `${now}, limit ${allowed}`,
    };
  });
  const more = `${counted(untold.length, "more figure")} of segments`;
  const rest = untold.slice(0, 1).map((first) => ({ ...first, label: more, sentence: `${more} got worse.` }));
  return [...rules, ...shown.map(tell), ...rest];
}

function tell(measure: Worse): Told {
  const { name, values, segment, since, since_time } = measure;
  const [before, now] = [values?.baseline ?? 0, values?.current ?? 0].map((value) => formatMeasure(name, value));
  return {
    since,
    since_time,
    label: labelIn(MEASURES[name], segment),
    sentence: describeMeasure(measure, measure.changes),
    figure: values ? `${before} → ${now}` : undefined,
  };
}

function labelIn(label: string, segment?: Segment): string {
  return segment ? `${label}, ${describeSegment(segment)}` : label;
}
