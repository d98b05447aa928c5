import { greatest, least, sort, sum, zip } from "d3-array";
import { compareTexts } from "@/lib/core/checks/content";
import type { CheckStatus } from "@/lib/core/checks/report";
import { tellingWords, wordsOf } from "@/lib/core/text/words";
import { percent, shortened } from "@/lib/core/words";
import { type Group, groupAlike, narrowed, sampleOf } from "./alike";
import { judgeAnswers } from "./answers";
import type { Call } from "./calls";
import { type Fault, type Faults, faultsOf, judgeFigures } from "./measures";
import { faultsIn, isIn, judgeSegments, readRules, type Watched } from "./parts";
import {
  type Example,
  formatMeasure,
  isOfLatency,
  listMeasures,
  type Measure,
  type MeasureName,
  type TrafficReport,
  type TrafficWords,
} from "./report";

const MOST_EXAMPLES = 3;
const MOST_PROMPTS = 10;
const MOST_READ_FOR_TOPICS = 2000;
const LONGEST_SHOWN = 600;
/** A topic is named if it has half of the bad calls, and twice its share of them. Each of its words must add some. */
const TOPIC = { least_share: 0.5, least_lift: 2, least_of_word: 0.1, least_calls_of_word: 3 };
/** The share of calls that must have moved from one served model or system prompt to another. */
const LEAST_MOVED = 0.1;

export interface Compared {
  status: CheckStatus;
  traffic: TrafficReport;
  words: TrafficWords;
}

/** All that decides a page. The rest of a comparison explains it. */
export function judgeTraffic(
  all: Group,
  watched: Watched = {},
  faults: Faults = faultsOf(all),
): Pick<TrafficReport, "measures" | "changes" | "segments" | "rules"> & { alike: Group[] } {
  const alike = groupAlike(all);
  const { measure: answers, changes } = judgeAnswers(alike);
  return {
    measures: [...judgeFigures(faults, all, alike), answers],
    changes,
    ...(watched.segments?.length && { segments: judgeSegments(faults, all, alike, watched.segments) }),
    ...(watched.rules?.length && { rules: readRules(faults, all, watched) }),
    alike,
  };
}

/** Who changed: the model, or its users. The same calls always give the same report. */
export function compareTraffic(all: Group, watched: Watched = {}): Compared {
  const faults = faultsOf(all);
  const { alike, ...judged } = judgeTraffic(all, watched, faults);
  const worse = listMeasures(judged).filter(({ state }) => state === "worse");

  const topics: TrafficWords["topics"] = {};
  for (const measure of worse.filter(({ segment }) => !segment)) {
    const topic = findTopic(all.current, faultNamed(faults, measure.name));
    if (topic) [measure.topic, topics[measure.name]] = [topic.shares, topic.words];
  }
  const prompts = compareTexts(promptsOf(all.baseline), promptsOf(all.current));
  const traffic = {
    ...judged,
    ...findCauses(all),
    alike_share: alike.flatMap(({ current }) => current).length / Math.max(1, all.current.length),
    new_share: sum(prompts?.clusters ?? [], ({ share }) => share) || null,
  };
  const examples = [...Map.groupBy(worse, ({ name }) => name)].flatMap(([name, found]) => {
    // Where segments got worse, the surest of them shows it best.
    const segment = least(found, (each) => (each.segment ? (each.p_value ?? 1) : Infinity))?.segment;
    if (!segment) return findExamples(name, faultNamed(faults, name), all, alike, topics[name]);
    const [[own], pairs] = [[all], alike].map((groups) => narrowed(groups, isIn(segment)));
    return findExamples(name, faultNamed(faultsIn(own, faults), name), own, pairs);
  });
  const failed = all.current.filter((call) => Object.values(faults).some((fault) => fault(call)));
  const probes = [...new Set([...commonestPrompts(failed), ...commonestPrompts(all.current)])];
  const isJudged = judged.measures.some(({ state }) => state !== "unjudged");
  return {
    status: !isJudged ? "insufficient_data" : worse.length > 0 || traffic.new_share ? "drifted" : "stable",
    traffic,
    words: { examples, topics, prompts, probes },
  };
}

function faultNamed(faults: Faults, name: MeasureName): Fault | undefined {
  return name === "answers" || name === "latency" ? undefined : faults[name];
}

/** The calls whose prompts have any of the words that best tell the bad ones from the rest. */
function findTopic(calls: Call[], fault?: Fault): { shares: Measure["topic"]; words: string[] } | null {
  const known = calls.filter((call) => call.prompt && fault?.(call) !== undefined);
  const [bad, good] = [true, false].map((isBad) => known.filter((call) => fault?.(call) === isBad));
  const [inside, outside] = [bad, good].map((side) => promptsOf(sampleOf(side, MOST_READ_FOR_TOPICS)));
  const words = tellingWords(inside, outside);
  if (good.length === 0) return null;
  let [badLeft, goodLeft] = [inside, outside].map((prompts) => prompts.map(wordsOf));
  const leastAdded = Math.max(TOPIC.least_calls_of_word, TOPIC.least_of_word * inside.length);
  const used: string[] = [];
  for (const word of words) {
    const without = (prompts: string[][]): string[][] => prompts.filter((own) => !own.includes(word));
    if (badLeft.length - without(badLeft).length < leastAdded) continue;
    [badLeft, goodLeft] = [badLeft, goodLeft].map(without);
    used.push(word);
  }
  const [share_of_bad, share_of_good] = [1 - badLeft.length / inside.length, 1 - goodLeft.length / outside.length];
  const share = (share_of_bad * bad.length + share_of_good * good.length) / known.length;
  const isNamed = share_of_bad >= Math.max(TOPIC.least_share, TOPIC.least_lift * share);
  return isNamed ? { shares: { share, share_of_bad, is_several: used.length > 1 }, words } : null;
}

function findCauses(all: Group): Pick<TrafficReport, "causes" | "moves"> {
  const moves = (["model", "system_key"] as const).flatMap((column) => {
    const move = findMove(all, column);
    return move ? { ...move, column } : [];
  });
  return {
    causes: moves.map(({ column, from, to, share }) =>
      column === "model"
        ? `${percent(share)} of the calls moved from the model ${from} to ${to}`
        : `the system prompt changed in ${percent(share)} of the calls`,
    ),
    moves: moves.map(({ column, to }) => ({ column, to })),
  };
}

/** From the value that lost most to the one that gained most. Values that differ in every call make no move. */
function findMove(all: Group, name: "model" | "system_key"): { from: string; to: string; share: number } | null {
  const [known] = narrowed([all], (call) => call[name] !== undefined);
  if (!known) return null;
  const gains = new Map<string, number>();
  for (const [calls, sign] of [[known.baseline, -1] as const, [known.current, 1] as const]) {
    for (const call of calls) gains.set(`${call[name]}`, (gains.get(`${call[name]}`) ?? 0) + sign / calls.length);
  }
  const [[from, lost], [to, share]] = [-1, 1].map((sign) => greatest(gains, ([, gain]) => sign * gain) ?? ["", 0]);
  return Math.min(-lost, share) >= LEAST_MOVED ? { from, to, share } : null;
}

/** Bad calls, each beside a sound one with an alike prompt where there is one. */
function findExamples(
  measure: MeasureName,
  fault: Fault | undefined,
  all: Group,
  alike: Group[],
  [word]: string[] = [],
): Example[] {
  const isOnTopic = ({ prompt }: Call): boolean => Boolean(prompt && (!word || wordsOf(prompt).includes(word)));
  const isBad = (call: Call): boolean => Boolean(fault ? fault(call) : call.answer && !call.refusal) && isOnTopic(call);
  const isSound = (call: Call): boolean => Boolean(call.answer && !call.refusal && !fault?.(call));
  const paired = alike.flatMap(({ baseline, current }) =>
    zip(baseline.filter(isSound), current.filter(isBad)).slice(0, 1),
  );
  const pairs = paired.length > 0 ? paired : all.current.filter(isBad).map((call) => [undefined, call] as const);
  return sampleOf<(typeof pairs)[number]>(pairs, MOST_EXAMPLES).map(([before, now]) => ({
    measure,
    baseline: before ? shown(before, measure) : null,
    current: shown(now, measure),
  }));
}

function shown(
  { prompt = "", answer = "", error, latency_ms, feedback }: Call,
  measure: MeasureName,
): Example["current"] {
  const figure = isOfLatency(measure) ? latency_ms : measure === "feedback" ? feedback : undefined;
  return {
    prompt: shortened(prompt, LONGEST_SHOWN),
    answer: shortened(error ?? answer, LONGEST_SHOWN),
    note:
      figure === undefined ? undefined : measure === "feedback" ? `feedback ${figure}` : formatMeasure(measure, figure),
  };
}

function commonestPrompts(calls: Call[]): string[] {
  const repeats = Map.groupBy(promptsOf(calls), (prompt) => prompt);
  return sort(repeats, ([, { length }]) => -length)
    .slice(0, MOST_PROMPTS)
    .map(([prompt]) => prompt);
}

function promptsOf(calls: Call[]): string[] {
  return calls.flatMap(({ prompt }) => prompt ?? []);
}
