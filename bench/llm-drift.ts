// How often the text drift test is right on real answers. Usage: npx tsx bench/llm-drift.ts DATA_FOLDER [SPLITS]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cross, group, median, range, shuffler } from "d3-array";
import { compareAnswers } from "@/lib/core/answers/compare";
import type { PromptAnswers } from "@/lib/core/answers/report";
import { SIGNIFICANT_P } from "@/lib/core/answers/score";
import { seededRandom } from "@/lib/core/random";
import { hammingPValue } from "./llm-hamming";

interface Line {
  model: string;
  prompt: string;
  answer: string;
  expected?: string;
}

type Answers = Map<string, Line[]>;

const [folder, splitsText = "1000"] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds llm_samples and llm_versions.");
const PROMPTS = 20;
const SAMPLES = 5;
const random = seededRandom(2024);
const shuffle = shuffler(random);

function readLines(path: string): Line[] {
  return readFileSync(join(folder, path), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** A check in which each current answer comes from `other` with the chance `share`. No answer is on both sides. */
function drawCheck(own: Answers, other: Answers, share: number): PromptAnswers[] {
  const shuffled = (from: Answers, prompt: string): string[] =>
    shuffle((from.get(prompt) ?? []).map((line) => line.answer));
  return shuffle([...own.keys()])
    .slice(0, PROMPTS)
    .map((prompt) => {
      const [ours, theirs] = [shuffled(own, prompt), shuffled(other, prompt)];
      const current = range(SAMPLES).map((i) => (random() < share ? theirs[i] : ours[SAMPLES + i]));
      return { prompt, baseline: ours.slice(0, SAMPLES), current };
    });
}

function measure(pairs: [Answers, Answers][], share: number, checks: number): Record<string, string | number> {
  const outcomes = range(checks).map((i) => {
    const check = drawCheck(...pairs[i % pairs.length], share);
    const { status, p_value } = compareAnswers(check);
    return [status === "drifted", (p_value ?? 1) <= SIGNIFICANT_P, hammingPValue(check) <= SIGNIFICANT_P];
  });
  const rate = (column: number): string =>
    `${((100 * outcomes.filter((row) => row[column]).length) / checks).toFixed(1)}%`;
  return { checks, "score > 50": rate(0), "p ≤ 0.01": rate(1), "Hamming MMD, p ≤ 0.01": rate(2) };
}

const lines = readdirSync(join(folder, "llm_samples")).flatMap((file) => readLines(`llm_samples/${file}`));
const models = [
  ...group(
    lines,
    (line) => line.model,
    (line) => line.prompt,
  ),
];
const pairsWhere = (keep: (a: string, b: string) => boolean): [Answers, Answers][] =>
  cross(models, models).flatMap(([[a, ours], [b, theirs]]) =>
    keep(a, b) ? [[ours, theirs] as [Answers, Answers]] : [],
  );
const familyOf = (model: string): string => model.split("-")[0];
const strangers = pairsWhere((a, b) => familyOf(a) !== familyOf(b));
const siblings = pairsWhere((a, b) => a !== b && familyOf(a) === familyOf(b));
const splits = Number(splitsText);
const trials = Math.ceil(splits * 0.24);

console.table({
  "one model": measure(
    pairsWhere((a, b) => a === b),
    0,
    splits,
  ),
  "a quarter from another family": measure(strangers, 0.25, trials),
  "half from another family": measure(strangers, 0.5, trials),
  "all from another family": measure(strangers, 1, trials),
  "a quarter from the same family": measure(siblings, 0.25, trials),
  "half from the same family": measure(siblings, 0.5, trials),
  "all from the same family": measure(siblings, 1, trials),
});

console.table(
  cross(["prime", "happy"], ["gpt-4", "gpt-3.5"], (set, model) => {
    const ofModel = readLines(`llm_versions/${set}.jsonl`).filter((line) => line.model.startsWith(model));
    const check = [...group(ofModel, (line) => line.prompt)].map(([prompt, all]) => {
      const of = (june: boolean): string[] =>
        all.filter((line) => line.model.endsWith("0613") === june).map((line) => line.answer);
      return { prompt, expected: all[0].expected, baseline: of(false), current: of(true) };
    });
    const { status, p_value, pass_rate } = compareAnswers(check);
    return { set, model, status, p_value, march: pass_rate?.baseline, june: pass_rate?.current };
  }),
);

console.table(
  [20, 100, 500].map((prompts) => {
    const check = range(prompts / PROMPTS).flatMap(() => drawCheck(...strangers[0], 1));
    const times = range(5).map(() => {
      const start = performance.now();
      compareAnswers(check);
      return performance.now() - start;
    });
    const ms = median(times) ?? 0;
    return { prompts, ms: Math.round(ms), "ms a prompt": Number((ms / prompts).toFixed(2)) };
  }),
);
