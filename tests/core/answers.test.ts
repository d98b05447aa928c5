import { range } from "d3-array";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareAnswers } from "@/lib/core/answers/compare";
import { judgeRounds } from "@/lib/core/answers/confirm";
import { givesExpected } from "@/lib/core/answers/expected";
import { scoreOf } from "@/lib/core/answers/score";
import { SIMULATED_QUESTIONS, simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";

function simulated(release, { seed = 1, prompts = 20, samples = 5 } = {}) {
  const random = seededRandom(seed);
  const draw = (prompt, from) => range(samples).map(() => simulateAnswer(prompt, from, random));
  return SIMULATED_QUESTIONS.slice(0, prompts).map((question) => ({
    ...question,
    baseline: draw(question.prompt, "first"),
    current: draw(question.prompt, release),
  }));
}

const withWrongFact = (prompts) =>
  prompts.map((one) => ({ ...one, current: one.current.map((answer) => answer.replace("30 days", "90 days")) }));

test("an unchanged model's p-values are spread evenly", () => {
  const ps = range(40).map((seed) => compareAnswers(simulated("first", { seed, prompts: 6, samples: 3 })).p_value);
  expect(ps.filter((p) => p <= 0.01).length).toBeLessThanOrEqual(2);
  expect(ps.filter((p) => p <= 0.5).length).toBeGreaterThan(12);
  expect(ps.filter((p) => p <= 0.5).length).toBeLessThan(28);
});

test("a change is caught, and told in words", () => {
  const report = compareAnswers(simulated("second"));
  expect(report).toMatchObject({ status: "drifted", p_value: 0.001, pass_rate: { baseline: 1, current: 1 } });
  expect(report.changes.join("; ")).toMatch(/answers are \d+% longer; refusals rose from \d% to \d\d%/);
});

test("answers that never vary score 0 while they stay, and 100 when they change", () => {
  const fixed = (now) =>
    range(10).map((i) => ({ prompt: `${i}`, baseline: Array(3).fill("猫です"), current: Array(3).fill(now) }));
  expect(compareAnswers(fixed("猫です"))).toMatchObject({ status: "stable", score: 0, p_value: 1, effect: 0 });
  expect(compareAnswers(fixed("犬だよ"))).toMatchObject({ status: "drifted", score: 100 });
});

test("with one sample a prompt the status follows p, and five prompts are too few", () => {
  expect(compareAnswers(simulated("second", { samples: 1 }))).toMatchObject({ status: "drifted", effect: null });
  expect(compareAnswers(simulated("second", { samples: 1, prompts: 5 }))).toMatchObject({
    status: "insufficient_data",
    score: null,
  });
});

test("one wrong fact is drift, though it barely moves the score", () => {
  const report = compareAnswers(withWrongFact(simulated("first")));
  expect(report.score).toBeLessThanOrEqual(50);
  expect(report).toMatchObject({ status: "drifted", failing_probes: [{ expected: "30 days" }] });
});

test("nothing alerts unless fresh samples agree", () => {
  const [same, changed] = [simulated("first", { seed: 2 }), simulated("second")];
  const freshOf = (prompts) => prompts.map(({ current }) => current);
  expect(judgeRounds({ first: changed, fresh: null }).ask_again).toHaveLength(20);
  expect(judgeRounds({ first: changed, fresh: freshOf(same) }).report.status).toBe("stable");

  const slipped = withWrongFact(simulated("first"));
  expect(judgeRounds({ first: slipped, fresh: null })).toEqual({ ask_again: [0] });
  expect(judgeRounds({ first: slipped, fresh: freshOf(same) }).report.status).toBe("stable");
  expect(judgeRounds({ first: slipped, fresh: freshOf(withWrongFact(same)) }).report.failing_probes).toHaveLength(1);
});

test("the score is above 50 exactly when the change is significant and visible", () => {
  const effects = fc.option(fc.double({ min: 0, max: 1, noNaN: true }));
  const property = fc.property(fc.integer({ min: 1, max: 1000 }), effects, (rank, effect) => {
    const score = scoreOf(rank / 1000, effect);
    expect(score > 50).toBe(rank <= 10 && (effect ?? 1) >= 0.15);
    expect(score >= 0 && score <= 100).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any text beside itself is no drift", () => {
  const property = fc.property(fc.array(fc.string({ unit: "binary" }), { minLength: 5, maxLength: 5 }), (answers) => {
    const report = compareAnswers([{ prompt: "p", expected: answers[0], baseline: answers, current: answers }]);
    expect(report).toMatchObject({ status: "stable", score: 0 });
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test.each([
  ["You have **30 Days** [1].", "30 days", true],
  ["A 30-day window", "30 day", true],
  ["You have 130 days.", "30 days", false],
  ["It costs $1,200.00.", "1200", true],
  ["It is 4.5", "4", false],
  ["It is -4", "4", false],
  ["It has no divisors, so [Yes].", "yes", true],
  ["It has no divisors, so [Yes].", "No", false],
  ["I do not know.", "no", false],
  ["2 is even, so \\boxed{3}", "\\boxed{2}", false],
  ["2 is even, so \\boxed{3}", "3", true],
  ["答えは東京です", "東京", true],
])("%j gives %j: %s", (answer, expected, passes) => {
  expect(givesExpected(answer, expected)).toBe(passes);
});

test("with hundreds of prompts, p-values are still spread evenly, and a change in a few prompts is caught", () => {
  const many = (seed, changed) =>
    range(11).flatMap((i) => simulated(i < changed ? "second" : "first", { seed: 11 * seed + i, samples: 2 }));
  const ps = range(8).map((seed) => compareAnswers(many(seed, 0)).p_value);
  expect(Math.min(...ps)).toBeGreaterThan(0.01);
  expect(Math.min(...ps)).toBeLessThan(0.5);
  expect(compareAnswers(many(1, 3)).p_value).toBe(0.001);
});
