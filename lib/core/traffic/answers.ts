// Whether the answers to alike prompts have changed, by the probes' own test.
import { mean, sum, zip } from "d3-array";
import { describeChanges } from "@/lib/core/answers/changes";
import { type Features, FLAGS, featuresOf, logLength, STYLE_WIDTH } from "@/lib/core/answers/features";
import { permutationTest } from "@/lib/core/answers/permutation-test";
import type { Sides } from "@/lib/core/answers/report";
import { normalTail } from "@/lib/core/statistics/tails";
import { type Group, narrowed, sampleOf } from "./alike";
import type { Call } from "./calls";
import { LEAST_CALLS, pairsIn, stateOf } from "./measures";
import type { Measure } from "./report";

const MOST_GROUPS = 500;
const MOST_ANSWERS_A_SIDE = 1000;
const MOST_IN_A_GROUP = 50;
/** How often the newer answer must be told from the older. Where prompts are only alike, some pairs differ by topic. */
const LEAST_TOLD_APART = { same: 0.6, alike: 0.7 };
/** Of a flag or the log of the length, beside a vector of tokens whose length is 1. */
const TRAIT_WEIGHT = 0.25;

/** `looks` is how many segments share the chance of a false alarm. */
export function judgeAnswers(alike: Group[], looks?: number): { measure: Measure; changes: string[] } {
  // A rise in refusals has its own measure, and would otherwise be told twice.
  const isAnswered = ({ answer_length, refusal, prompt_key }: Call): boolean =>
    Boolean(answer_length) && !refusal && prompt_key !== undefined;
  const groups = sampleOf(narrowed(alike, isAnswered), MOST_GROUPS);
  if (pairsIn(groups) < LEAST_CALLS) {
    return { measure: { name: "answers", state: "unjudged", values: null, p_value: null, calls: 0 }, changes: [] };
  }
  const hasText = groups.every(({ baseline, current }) => [...baseline, ...current].every(({ answer }) => answer));
  const most = Math.min(MOST_IN_A_GROUP, Math.floor(MOST_ANSWERS_A_SIDE / groups.length));
  const read = (calls: Call[]): Features[] => sampleOf(calls, most).map((call) => featuresOfCall(call, hasText));
  const prompts = groups.map(({ baseline, current }) => ({ baseline: read(baseline), current: read(current) }));
  const least = mean(
    groups,
    ({ baseline: [before], current: [now] }) =>
      LEAST_TOLD_APART[before.prompt_key === now.prompt_key ? "same" : "alike"],
  );
  const share = toldApart(prompts);
  const isSizeable = share >= (least ?? 1);
  const unscored = { name: "answers", values: null, calls: sum(prompts, ({ current }) => current.length) } as const;
  // The shuffles are too few for a p-value that many segments share, so that share must be beyond chance too. Each pair
  // is judged by all the others, which about doubles its variance.
  const ofShare = looks ? Math.min(1, looks * normalTail((2 * share - 1) * Math.sqrt(pairsIn(prompts) / 2))) : 0;
  if (stateOf(ofShare, isSizeable) === "same" && looks)
    return { measure: { ...unscored, state: "same", p_value: ofShare }, changes: [] };
  const test = permutationTest(prompts);
  const p_value = Math.max(test.p, ofShare);
  const state = stateOf(p_value, isSizeable);
  return {
    measure: { ...unscored, state, p_value },
    changes: state === "worse" ? describeChanges(prompts, test) : [],
  };
}

/** The stored measures are of the whole answer, before it was cut, masked or dropped. */
function featuresOfCall(
  { answer = "", answer_length: length = 0, answer_flags = 0 }: Call,
  hasText: boolean,
): Features {
  const flags = Object.keys(FLAGS).map((_, at) => (answer_flags >> at) & 1);
  return { ...featuresOf(hasText ? answer : ""), length, traits: [logLength(length), ...flags] };
}

/** In how many pairs of answers the newer one can be picked, by how the other pairs differ. Chance is a half. */
function toldApart(prompts: Sides<Features[]>[]): number {
  const shifts = prompts
    .flatMap(({ baseline, current }) => zip(baseline, current))
    .map((pair) => {
      const [before, now] = pair.map(vectorOf);
      return now.map((value, at) => value - before[at]);
    });
  const total = shifts[0].map((_, at) => sum(shifts, (shift) => shift[at]));
  const agreement = (shift: Float64Array): number => shift.reduce((dot, own, at) => dot + own * (total[at] - own), 0);
  return (1 + (mean(shifts, (shift) => Math.sign(agreement(shift))) ?? 0)) / 2;
}

function vectorOf({ style, traits }: Features): Float64Array {
  const vector = new Float64Array(STYLE_WIDTH + traits.length);
  for (const slot of style) vector[slot] = 1 / Math.sqrt(style.length);
  for (const [at, trait] of traits.entries()) vector[STYLE_WIDTH + at] = TRAIT_WEIGHT * trait;
  return vector;
}
