// From a traffic model's checks to its problem.
import { mean, sort, sum } from "d3-array";
import { type CallLimit, limitsOnCalls, type Segment } from "@/lib/core/models/user-rules";
import { findBreach } from "@/lib/core/triage/ledger";
import type { Signal } from "@/lib/core/triage/problem";
import { LASTING } from "@/lib/core/triage/rules";
import { LEAST_CALLS } from "./measures";
import type { Watched } from "./parts";
import { isOfLatency, listMeasures, type Measure, type TrafficReport } from "./report";

export interface Sighted {
  check_id: number;
  window_start: string | null;
  traffic: TrafficReport;
}

/** The check at which something began, and when that check's calls did. */
export interface Onset {
  since: number;
  since_time: string | null;
}

type Seen = Measure & { segment?: Segment };
export type Worse = Seen & Onset & { changes: string[] };

export interface TrafficEvidence {
  /** The newest check's, without its segments. */
  report: TrafficReport;
  /** Each measure that has been worse, and has not been seen to recover, as it last was. The one that fell last is first. */
  worse: Worse[];
  broken?: (CallLimit & Onset & { value: number })[];
  /** When each of the report's causes was first seen. */
  moved?: Onset[];
  /** The newest check that was read. */
  through?: number;
}

const CALLS_TO_RECOVER = 200;

/** `checks` are those of the reference in force, oldest first. Feedback comes late, so the newest may not speak for it. */
export function readTraffic(checks: Sighted[], newest: TrafficReport, watched: Watched = {}): TrafficEvidence {
  const { segments: _, ...report } = newest;
  return {
    report,
    worse: sort(listWorse(checks, watched), ({ since }) => -since),
    broken: listBroken(checks, watched),
    moved: checks.length > 0 ? report.moves?.map(({ to }) => findOnsetOfMove(checks, to)) : undefined,
    through: checks.at(-1)?.check_id,
  };
}

function onsetAt({ check_id, window_start }: Sighted): Onset {
  return { since: check_id, since_time: window_start };
}

function keyOf({ name, segment }: Seen): string {
  return segment ? `${name}:${segment.column}=${segment.value}` : name;
}

function listWorse(checks: Sighted[], { segments = [] }: Watched): Worse[] {
  const worse = new Map<string, { last: Worse; sound: Seen[] }>();
  for (const check of checks) {
    for (const measure of listMeasures(check.traffic)) {
      if (measure.state === "unjudged" || (measure.segment && !segments.includes(measure.segment.column))) continue;
      const key = keyOf(measure);
      const known = worse.get(key);
      if (measure.state === "worse") {
        const { since, since_time } = known?.last ?? onsetAt(check);
        worse.set(key, {
          last: { ...measure, since, since_time, changes: measure.changes ?? check.traffic.changes },
          sound: [],
        });
      } else if (known) {
        known.sound = measure.state === "same" ? [...known.sound, measure] : [];
        if (hasRecovered(known.last, known.sound)) worse.delete(key);
      }
    }
  }
  return Array.from(worse.values(), ({ last }) => last);
}

/** A quiet hour cannot show that a rare fault has gone. Nor can one window that may well be as bad as the last. */
function hasRecovered({ calls, interval }: Worse, sound: Seen[]): boolean {
  const newest = sound.at(-1);
  if (!newest || sum(sound, (each) => each.calls) < Math.min(CALLS_TO_RECOVER, calls / 2)) return false;
  return !interval || sound.length >= LASTING || (newest.interval?.high ?? 0) < interval.low;
}

function listBroken(checks: Sighted[], { rules = [], segments = [] }: Watched): TrafficEvidence["broken"] {
  const limits = rules.flatMap((rule) => limitsOnCalls(rule, segments));
  return limits.flatMap((limit) => {
    const read = checks.flatMap((check) => {
      const reading = check.traffic.rules?.find(({ key }) => key === limit.key);
      return reading ? { ...onsetAt(check), reading } : [];
    });
    const usual = mean(read, ({ reading }) => reading.calls) ?? 1;
    const breach = findBreach(
      read.map((each) => {
        const { excess, error, calls } = each.reading;
        return { ...each, value: excess, error, weight: calls / usual };
      }),
    );
    const last = breach.findLast(({ value }) => value > 0);
    if (!last || sum(breach, ({ reading }) => reading.calls) < LEAST_CALLS) return [];
    return { ...limit, since: breach[0].since, since_time: breach[0].since_time, value: last.reading.value };
  });
}

function findOnsetOfMove(checks: Sighted[], to: string): Onset {
  const before = checks.findLastIndex(({ traffic }) => !traffic.moves?.some((move) => move.to === to));
  return onsetAt(checks[Math.min(before + 1, checks.length - 1)]);
}

function riseOf({ values }: Seen): number {
  return values ? values.current - values.baseline : 0;
}

function leastRiseOf({ values, interval }: Seen): number {
  return values && interval ? interval.low - values.baseline : 0;
}

/** A segment that only shares in a rise among all the calls is no news of its own. */
export function standsOut(own: Seen, worse: Seen[]): boolean {
  const overall = own.segment && worse.find(({ name, segment }) => name === own.name && !segment);
  return !overall || leastRiseOf(own) > riseOf(overall);
}

/** Nor is a rise among all the calls, if most of it is in one segment. */
function isNews(own: Seen, worse: Seen[]): boolean {
  if (own.segment) return standsOut(own, worse);
  const holdsMost = (part: Seen): boolean =>
    isOfLatency(own.name) || 2 * riseOf(part) * part.calls >= riseOf(own) * own.calls;
  return !worse.some((part) => part.segment && part.name === own.name && standsOut(part, worse) && holdsMost(part));
}

/** New answers that are no worse may become the reference. Harm must not. */
export function signalOf({ report, worse, broken = [], through = 0 }: TrafficEvidence): Signal | null {
  if (worse.length + broken.length === 0) return null;
  const isHarm = worse.some(({ name }) => name !== "answers");
  const served = worse.some(({ name }) => name === "answers")
    ? report.moves?.filter(({ column }) => column === "model")
    : [];
  const news = worse.filter((each) => isNews(each, worse));
  return {
    reason: isHarm ? "worse_traffic" : broken.length > 0 ? "broken_rule" : "changed_answers",
    action: isHarm || broken.length > 0 ? "acknowledge" : "accept_baseline",
    since: Math.min(...[...worse, ...broken].map(({ since }) => since)),
    // Answers that differ from the reference's already cannot show a second swap.
    subjects: served?.map(({ to }) => `model:${to}`) ?? [],
    parts: {
      through,
      since: Object.fromEntries([
        ...news.map((each) => [keyOf(each), each.since]),
        ...broken.map(({ key, since }) => [key, since]),
      ]),
      // Feedback comes late, so its fall may have begun before the last answer.
      always_news: [...news.filter(({ name }) => name === "feedback").map(keyOf), ...broken.map(({ key }) => key)],
    },
    sizes: Object.fromEntries(
      worse.map((each) => [keyOf(each), { size: riseOf(each), least_size: leastRiseOf(each) }]),
    ),
    size: 0,
    least_size: 0,
  };
}
