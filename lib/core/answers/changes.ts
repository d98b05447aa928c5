import { mean } from "d3-array";
import { percent, shortened } from "@/lib/core/words";
import { type Features, FLAGS } from "./features";
import type { TestResult } from "./permutation-test";
import type { FailingProbe, Sides } from "./report";

/** A part of the test is named when it lies this many standard deviations from what shuffling gives. */
const NOTABLE_Z = 2.5;
const NOTABLE_SHIFT = 0.05;
const QUOTED_LENGTH = 80;

/** Says what moved, in phrases that read well when joined by semicolons. */
export function describeChanges(prompts: Sides<Features[]>[], { z }: TestResult): string[] {
  const average = (value: (answer: Features) => number): Sides<number> => ({
    baseline: mean(prompts, ({ baseline }) => mean(baseline, value)) ?? 0,
    current: mean(prompts, ({ current }) => mean(current, value)) ?? 0,
  });
  const [lengthZ, ...flagZ] = z.traits;
  const flags = Object.keys(FLAGS).flatMap((name, i) =>
    Math.abs(flagZ[i]) >= NOTABLE_Z
      ? describeRate(
          name,
          average(({ traits }) => traits[i + 1]),
        )
      : [],
  );
  const length = Math.abs(lengthZ) >= NOTABLE_Z ? describeLength(average((answer) => answer.length)) : [];
  const variety = Math.abs(z.sameness) >= NOTABLE_Z ? [`answers vary ${z.sameness > 0 ? "less" : "more"}`] : [];
  const visible = [...length, ...flags, ...variety];
  if (visible.length > 0) return visible;

  const subtle = [
    [z.answer, "the final answers differ"],
    [z.opening, "answers open differently"],
  ] as const;
  return ["the wording differs", ...subtle.flatMap(([score, phrase]) => (score >= NOTABLE_Z ? phrase : []))];
}

export function describeRate(name: string, { baseline, current }: Sides<number>): string[] {
  if (Math.abs(current - baseline) < NOTABLE_SHIFT - 1e-9) return [];
  return [`${name} ${current > baseline ? "rose" : "fell"} from ${percent(baseline)} to ${percent(current)}`];
}

export function describeFailingProbe({ prompt, expected, passes: { baseline, current } }: FailingProbe): string {
  const tally = `${current.passed} of ${current.of} answers, down from ${baseline.passed} of ${baseline.of}`;
  return `"${shortened(prompt, QUOTED_LENGTH)}" gives the expected "${shortened(expected, QUOTED_LENGTH)}" in ${tally}`;
}

function describeLength({ baseline, current }: Sides<number>): string[] {
  if (baseline === 0) return ["answers are no longer empty"];
  const change = current / baseline - 1;
  if (Math.abs(change) < NOTABLE_SHIFT) return [];
  return [`answers are ${percent(Math.abs(change))} ${change > 0 ? "longer" : "shorter"}`];
}
