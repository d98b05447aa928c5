import { range, sort } from "d3-array";
import type { Sides } from "@/lib/core/answers/report";
import { spreadSample } from "@/lib/core/random";
import { nearestNeighbours } from "@/lib/core/text/neighbours";
import { vectorsOfTexts } from "@/lib/core/text/text-vectors";
import type { Call } from "./calls";

/** The reference's calls and the window's. */
export type Group = Sides<Call[]>;

const MOST_MATCHED_A_SIDE = 1500;
const NEAREST = 10;
const LEAST_COMMON = 1 / 3;
const LEAST_SIMILARITY = 0.5;
/** Prompts that are this alike are wordings of one question. */
const SAME_QUESTION = 0.7;
const MOST_COUNTED_A_SET = 750;

/** Groups of calls whose answers should not differ by side: those of one prompt, and then pairs of prompts that are alike. */
export function groupAlike({ baseline, current }: Group): Group[] {
  const [before, now] = [baseline, current].map((calls) => Map.groupBy(calls, ({ prompt_key }) => prompt_key));
  const same = [...now].flatMap(([key, calls]) => {
    const earlier = before.get(key);
    return earlier ? { baseline: earlier, current: calls } : [];
  });
  const lone = (own: typeof now, other: typeof now): Call[] =>
    sampleOf(
      [...own].flatMap(([key, [first]]) => (first.prompt && !other.has(key) ? first : [])),
      MOST_MATCHED_A_SIDE,
    );
  return [...same, ...pairUp(lone(before, now), lone(now, before))];
}

/**
 * Only prompts on common ground are paired: those whose neighbours are the reference's as often as chance has it. A new
 * topic's are each other. A few of its prompts still stray among old ones, so where few are on common ground none is paired.
 */
function pairUp(baseline: Call[], current: Call[]): Group[] {
  if (baseline.length === 0 || current.length === 0) return [];
  const all = [...baseline, ...current];
  const of = range(baseline.length, all.length);
  const byChance = Math.ceil((NEAREST * current.length) / all.length);
  const common = nearestNeighbours(vectorsOfTexts(all.map(({ prompt = "" }) => prompt)), NEAREST, { of })
    .map((neighbours, at) => ({ ...neighbours, own: of[at] }))
    .filter(({ rows }) => rows.filter((row) => row >= baseline.length).length <= byChance);
  if (common.length < LEAST_COMMON * current.length) return [];
  const offers = common.flatMap(({ own, rows, similarities }) =>
    Array.from(rows, (other, at) => ({ own, other, near: similarities[at] })),
  );
  const taken = new Set<number>();
  return sort(offers, ({ near }) => -near).flatMap(({ own, other, near }) => {
    if (near < LEAST_SIMILARITY || other >= baseline.length || taken.has(own) || taken.has(other)) return [];
    taken.add(own).add(other);
    return { baseline: [all[other]], current: [all[own]] };
  });
}

/**
 * How many questions each set of calls asks, where one that comes in many wordings counts once. Each prompt takes in the
 * later ones that are like it, and those take in no more, so that a topic does not chain into one question.
 */
export function countQuestions(sets: Call[][]): number[] {
  const samples = sets.map((calls) => sampleOf(calls, MOST_COUNTED_A_SET));
  const vectors = vectorsOfTexts(samples.flat().map(({ prompt = "" }) => prompt));
  let end = 0;
  return samples.map(({ length }, set) => {
    end += length;
    const left = new Set(range(end - length, end));
    for (const first of left) {
      const near = vectors.similaritiesTo(first);
      for (const other of left) if (other > first && near[other] >= SAME_QUESTION) left.delete(other);
    }
    return Math.round((left.size * sets[set].length) / Math.max(1, length));
  });
}

/** Leaves out the groups that then lack a side. */
export function narrowed(groups: Group[], keeps: (call: Call) => boolean): Group[] {
  return groups
    .map(({ baseline, current }) => ({ baseline: baseline.filter(keeps), current: current.filter(keeps) }))
    .filter(({ baseline, current }) => baseline.length > 0 && current.length > 0);
}

export function sampleOf<Item>(items: Item[], most: number): Item[] {
  return Array.from(spreadSample(items.length, most), (at) => items[at]);
}
