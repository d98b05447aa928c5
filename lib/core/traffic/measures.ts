// Whether errors, refusals, latency and their like got worse than in the reference.
import { extent, mean, median, quantile, sum, zip } from "d3-array";
import { chanceOfFall } from "@/lib/core/answers/passes";
import type { Sides } from "@/lib/core/answers/report";
import { atLeastWilson } from "@/lib/core/metrics/measure";
import { normalTail } from "@/lib/core/statistics/tails";
import { countQuestions, type Group, narrowed } from "./alike";
import type { Call } from "./calls";
import type { Measure, MeasureName } from "./report";

export const LEAST_CALLS = 20;
/** Of each measure, so that all nine stay near 1% a check. Exact tests of counts spend less than they may. */
const PROVEN_P = 0.002;
/** A tail is few calls. The p99 must also have doubled, which chance seldom does. */
const TAIL_P = 0.02;
const DOUBTFUL_P = 0.05;
/** A rate must rise by a quarter of itself, and by this share of the calls. */
const LEAST_RATIO = 1.25;
const LEAST_RISE = 0.005;
/** Of the median, and of the reference's p99 for a call to count as slow. */
const SLOWER = { median: 1.5, tail: 2 };
/** Below this nobody notices, whatever the ratio. */
const LEAST_DELAY_MS = 100;
/** Where this share of the reference's answers is JSON, one that is not is invalid. */
const MOSTLY = 0.8;

/** Whether a call went wrong in one way. Undefined where the call cannot show it. */
export type Fault = (call: Call) => boolean | undefined;

export type Faults = Record<Exclude<MeasureName, "answers" | "latency">, Fault>;

export function faultsOf({ baseline, current }: Group): Faults {
  const answered = baseline.filter(({ answer_length }) => answer_length);
  const expectsJson = (mean(answered, ({ valid_json }) => valid_json ?? 0) ?? 0) >= MOSTLY;
  const p99 = quantile(baseline, 0.99, ({ latency_ms }) => latency_ms) ?? 0;
  const slow = Math.max(SLOWER.tail * p99, p99 + LEAST_DELAY_MS);
  // Not the very ends, since one stray 5 among thumbs would make every thumb a bad one.
  const ends = [baseline, current].flatMap((calls) =>
    [0.05, 0.95].map((share) => quantile(calls, share, ({ feedback }) => feedback)),
  );
  const [worst = 0, best = 0] = extent(ends, (end) => end);
  const known = <Value>(value: Value | undefined, test: (value: Value) => boolean): boolean | undefined =>
    value === undefined ? undefined : test(value);
  return {
    refusals: ({ refusal }) => known(refusal, Boolean),
    errors: ({ error }) => error !== undefined,
    invalid_json: ({ valid_json, answer_length }) =>
      known(valid_json ?? (expectsJson && answer_length ? 0 : undefined), (isValid) => !isValid),
    cut_short: ({ finish_reason }) => known(finish_reason, (reason) => reason === "length"),
    empty: (call) =>
      answered.length > 0 && call.prompt_key !== undefined && !(call.error || call.tool_calls || call.refusal)
        ? !call.answer_length
        : undefined,
    slow_tail: ({ latency_ms }) => known(latency_ms, (latency) => latency > slow),
    feedback: ({ feedback }) => known(feedback, (score) => score < (worst + best) / 2),
  };
}

/** Every measure but the answers. */
export function judgeFigures(faults: Faults, all: Group, alike: Group[], looks = 1): Measure[] {
  const rates = Object.entries(faults).map(([name, fault]) => judgeRate(name as MeasureName, fault, all, alike, looks));
  return [...rates, judgeLatency(alike, looks)];
}

/** No user is to blame for these, so every call counts, whatever it asked. */
const OF_THE_SERVICE: MeasureName[] = ["errors", "slow_tail"];

/**
 * A rate is worse if it rose between alike prompts, or among the prompts as a whole, each question once. So a prompt that
 * was always refused and is now asked more changes nothing, and a new topic that is refused does. `looks` is how many
 * segments share its chance of a false alarm.
 */
function judgeRate(name: MeasureName, fault: Fault, all: Group, alike: Group[], looks: number): Measure {
  const shows = (call: Call): boolean => fault(call) !== undefined;
  const [whole] = narrowed([all], shows);
  if (!whole) return { name, state: "unjudged", values: null, p_value: null, calls: 0 };
  const test = (groups: Group[]): Rise[] =>
    pairsIn(groups) >= LEAST_CALLS ? [testRise(talliesOf(groups, fault))] : [];
  const prompts = { baseline: onePerPrompt(whole.baseline), current: onePerPrompt(whole.current) };
  const tests = OF_THE_SERVICE.includes(name)
    ? test([whole])
    : [...test(narrowed(alike, shows)), ...test([prompts]).map((rise) => asQuestions(rise, prompts, fault))];
  tests.sort((a, b) => a.p - b.p);
  const [best] = [...tests.filter(({ isSizeable }) => isSizeable), ...tests];
  const p_value = best ? Math.min(1, best.p * tests.length * looks) : null;
  const judged = { name, p_value, calls: whole.current.length };
  if (name === "slow_tail") {
    const values = bothSides(whole, (calls) => quantile(calls, 0.99, ({ latency_ms }) => latency_ms));
    const interval = quantileInterval(
      whole.current.map(({ latency_ms = 0 }) => latency_ms),
      0.99,
    );
    return { ...judged, values, interval, state: stateOf(p_value, fault({ latency_ms: values.current }), TAIL_P) };
  }
  const values = bothSides(whole, (calls) => mean(calls, (call) => Number(fault(call))));
  return {
    ...judged,
    values,
    interval: shareInterval(values.current, judged.calls),
    state: stateOf(p_value, best?.isSizeable),
  };
}

/** Only between alike prompts, since longer answers take longer. It is the sign test. */
function judgeLatency(alike: Group[], looks: number): Measure {
  const pairs = narrowed(alike, ({ latency_ms, error }) => latency_ms !== undefined && !error).flatMap((group) =>
    zip(...[group.baseline, group.current].map((calls) => calls.map(({ latency_ms = 0 }) => latency_ms))),
  );
  const calls = pairs.length;
  if (calls < LEAST_CALLS) return { name: "latency", state: "unjudged", values: null, p_value: null, calls };
  const [baseline, current] = [0, 1].map((side) => median(pairs, (pair) => pair[side]) ?? 0);
  const slower = sum(pairs, ([before, now]) => Math.sign(now - before));
  const p_value = Math.min(1, looks * normalTail((slower - 1) / Math.sqrt(calls)));
  const interval = quantileInterval(
    pairs.map(([, now]) => now),
    0.5,
  );
  const isSizeable = current >= Math.max(SLOWER.median * baseline, baseline + LEAST_DELAY_MS);
  return {
    name: "latency",
    state: stateOf(p_value, isSizeable),
    values: { baseline, current },
    interval,
    p_value,
    calls,
  };
}

function shareInterval(value: number, calls: number): { low: number; high: number } {
  const { low, high } = atLeastWilson({ value, low: value, high: value }, calls);
  return { low, high };
}

function quantileInterval(values: number[], share: number): Measure["interval"] {
  const { low, high } = shareInterval(share, values.length);
  return { low: quantile(values, low) ?? 0, high: quantile(values, high) ?? 0 };
}

export function stateOf(p: number | null, isSizeable = false, proven = PROVEN_P): Measure["state"] {
  if (p === null) return "unjudged";
  if (!isSizeable || p > DOUBTFUL_P) return "same";
  return p <= proven ? "worse" : "doubtful";
}

export function pairsIn(groups: Sides<unknown[]>[]): number {
  return sum(groups, ({ baseline, current }) => Math.min(baseline.length, current.length));
}

function onePerPrompt(calls: Call[]): Call[] {
  return [...new Map(calls.map((call) => [call.prompt_key ?? call, call])).values()];
}

interface Rise {
  p: number;
  isSizeable: boolean;
}

type Tallies = Sides<{ passed: number; of: number }>[];

/** Wordings of one question are refused together, so they are one piece of evidence. A rise must stand when they count so. */
function asQuestions(rise: Rise, { baseline, current }: Group, fault: Fault): Rise {
  if (rise.p > DOUBTFUL_P) return rise;
  const sets = [baseline, current].flatMap((calls) => [calls.filter((call) => !fault(call)), calls.filter(fault)]);
  const [soundBefore, badBefore, sound, bad] = countQuestions(sets);
  const before = { passed: soundBefore, of: soundBefore + badBefore };
  return {
    ...rise,
    p: Math.max(rise.p, chanceOfFall([{ baseline: before, current: { passed: sound, of: sound + bad } }])),
  };
}

function talliesOf(groups: Group[], fault: Fault): Tallies {
  const tally = (calls: Call[]): Tallies[0]["current"] => ({
    passed: sum(calls, (call) => Number(!fault(call))),
    of: calls.length,
  });
  return groups.map(({ baseline, current }) => ({ baseline: tally(baseline), current: tally(current) }));
}

/** The reference's rate is taken at the window's mix of prompts. */
function testRise(passes: Tallies): Rise {
  const calls = sum(passes, ({ current }) => current.of);
  const expected = sum(passes, ({ baseline, current }) => current.of * (1 - baseline.passed / baseline.of));
  const seen = calls - sum(passes, ({ current }) => current.passed);
  return {
    p: chanceOfFall(passes),
    isSizeable: seen >= Math.max(LEAST_RATIO * expected, expected + LEAST_RISE * calls),
  };
}

function bothSides({ baseline, current }: Group, value: (calls: Call[]) => number | undefined): Sides<number> {
  return { baseline: value(baseline) ?? 0, current: value(current) ?? 0 };
}
