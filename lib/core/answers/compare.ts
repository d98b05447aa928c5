import { sum } from "d3-array";
import { spreadSample } from "@/lib/core/random";
import { describeChanges, describeFailingProbe, describeRate } from "./changes";
import { type Features, featuresOf } from "./features";
import { gradeProbes, passRateOf, provenCollapses } from "./passes";
import { permutationTest } from "./permutation-test";
import { ALERT_SCORE, type AnswersReport, type FailingProbe, type PromptAnswers } from "./report";
import { canReachSignificance, effectOf, scoreOf } from "./score";

/** The test's cost is quadratic in one prompt's answers, so it takes a sample of more than these. */
const MOST_TESTED_A_SIDE = 50;

/** Tells a change in an LLM's answers from the noise of its sampling. The same answers always give the same report. */
export function compareAnswers(all: PromptAnswers[]): AnswersReport {
  return reportOn(all, provenCollapses(gradeProbes(all)));
}

/** A failing probe is drift whatever the score, since one wrong fact barely moves a pooled test. */
export function reportOn(all: PromptAnswers[], failing_probes: FailingProbe[]): AnswersReport {
  const shared = all.filter(({ baseline, current }) => baseline.length > 0 && current.length > 0);
  const sizes = shared.map(({ baseline, current }) => ({ baseline: baseline.length, current: current.length }));
  const counts = {
    prompts: shared.length,
    answers: { baseline: sum(sizes, (size) => size.baseline), current: sum(sizes, (size) => size.current) },
    pass_rate: passRateOf(gradeProbes(shared)),
    failing_probes,
  };
  if (!canReachSignificance(sizes)) {
    return { status: "insufficient_data", score: null, p_value: null, effect: null, changes: [], ...counts };
  }

  const prompts = shared.map(({ baseline, current }) => ({ baseline: tested(baseline), current: tested(current) }));
  const test = permutationTest(prompts);
  const effect = effectOf(prompts);
  const score = scoreOf(test.p, effect);
  const changes = failing_probes.map(describeFailingProbe);
  if (score > ALERT_SCORE) {
    if (counts.pass_rate) changes.push(...describeRate("the pass rate", counts.pass_rate));
    changes.push(...describeChanges(prompts, test));
  }
  return { status: changes.length > 0 ? "drifted" : "stable", score, p_value: test.p, effect, changes, ...counts };
}

function tested(answers: string[]): Features[] {
  return Array.from(spreadSample(answers.length, MOST_TESTED_A_SIDE), (i) => featuresOf(answers[i]));
}
