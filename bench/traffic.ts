// Replays real answers as live traffic, and counts the checks that would page.
// tsx bench/traffic.ts DATA_FOLDER [--half tuning|test] [--checks N] [--drop] [--only PATTERN]

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { range, shuffler } from "d3-array";
import { csvParse } from "d3-dsv";
import { randomLogNormal } from "d3-random";
import { seededRandom } from "@/lib/core/random";
import { type Call, prepareCall } from "@/lib/core/traffic/calls";
import { judgeTraffic } from "@/lib/core/traffic/compare";
import { listMeasures } from "@/lib/core/traffic/report";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    half: { type: "string", default: "test" },
    checks: { type: "string", default: "100" },
    only: { type: "string", default: "" },
    drop: { type: "boolean", default: false },
  },
});
const CALLS = 500;
const OLD_INTENTS = 60;
/** Each case starts it afresh, so that `--only` gives the same figures as a whole run. */
let seeded = seededRandom(7);
const random = (): number => seeded();
const shuffle = shuffler(random);
const latency = randomLogNormal.source(random)(Math.log(800), 0.4);
const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];

/** Each prompt's answers. The defaults were chosen on every other prompt, and the rest are the test. */
type Samples = Call[][];
const folder = join(positionals[0], "llm_samples");
const models = readdirSync(folder).map((file) => {
  const lines: Call[] = readFileSync(join(folder, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const calls = lines.map(({ prompt, answer }) => prepareCall({ prompt, answer }, values.drop ? "drop" : "keep"));
  const all = [...Map.groupBy(calls, ({ prompt_key }) => prompt_key).values()];
  return { family: file.split("-")[0], samples: all.filter((_, at) => at % 2 === Number(values.half === "test")) };
});

/** No answer is used twice, since copies would make chance look like a change. */
function deal(samples: Samples, counts: (prompt: number) => [number, number]): [Call[], Call[]] {
  const sides: [Call[], Call[]] = [[], []];
  for (const [prompt, answers] of samples.entries()) {
    const pile = shuffle([...answers]);
    for (const [side, count] of counts(prompt).entries()) sides[side].push(...pile.splice(0, count));
  }
  return sides;
}

/** Reworded prompts are never the same on both sides, so they can be matched only by their words. */
function reworded(calls: Call[]): Call[] {
  return calls.map((call) => {
    const words = call.prompt?.split(" ").filter(() => random() > 0.15);
    return { ...call, prompt: words?.join(" "), prompt_key: random() };
  });
}

const even = (samples: Samples): [Call[], Call[]] => deal(samples, () => [5, 5]);
const reweighted = (samples: Samples): [Call[], Call[]] =>
  deal(samples, () =>
    pick<[number, number]>([
      [9, 1],
      [1, 9],
      [10, 0],
      [0, 10],
      [5, 5],
    ]),
  );

function disjoint(samples: Samples): [Call[], Call[]] {
  const cut = Math.floor(random() * samples.length);
  return deal(samples, (at) => ((at + cut) % samples.length < samples.length / 2 ? [10, 0] : [0, 10]));
}

function swapped(isSameFamily = false): [Call[], Call[]] {
  const before = pick(models);
  const after = pick(models.filter((other) => other !== before && (other.family === before.family) === isSameFamily));
  return [even(before.samples)[0], even(after.samples)[1]];
}

/** The answers are real, and what befalls them is simulated. Calls to tools fill the window, with no answer to repeat. */
function harmed(harm: (call: Call, side: number) => Call): Call[][] {
  const filled = (calls: Call[]): Call[] =>
    range(CALLS).map((at) => ({
      ...calls[at % calls.length],
      ...(at >= calls.length && { answer_length: 0, tool_calls: 1 }),
    }));
  return even(pick(models).samples).map((calls, side) => filled(calls).map((call) => harm(call, side)));
}

const questions = csvParse(readFileSync(join(positionals[0], "banking77/train.csv"), "utf8"));
const asked = questions.filter((_, at) => at % 2 === Number(values.half === "test"));

/** Real questions, no two the same. The answers are simulated: each intent has its own, and new ones are long and slow. */
function bank(newShare: number, opening = ""): (Call & { place?: number })[][] {
  const intents = shuffle([...new Set(asked.map(({ category }) => category))]);
  const calls = shuffle([...asked]).map(({ text, category }) => {
    const place = intents.indexOf(category);
    return {
      prompt: text,
      answer: `See ${category}.${" Read on.".repeat(place)}`,
      latency_ms: 300 + 20 * place,
      place,
    };
  });
  const { old = [], fresh = [] } = Object.groupBy(calls, ({ place }) => (place < OLD_INTENTS ? "old" : "fresh"));
  const now = [...fresh.slice(0, newShare * CALLS), ...old.splice(0, (1 - newShare) * CALLS)];
  return [old.slice(0, 2 * CALLS), now.map((call) => ({ ...call, answer: opening + call.answer }))].map((side) =>
    side.map((call) => prepareCall(call)),
  );
}

/** One call in a hundred is refused, and in the window also this share of those on each intent. */
function refusing(sides: ReturnType<typeof bank>, shareOn: (place: number) => number): Call[][] {
  return sides.map((calls, side) =>
    calls.map((call) => ({ ...call, refusal: +(random() < 0.01 + side * shareOn(call.place ?? 0)) })),
  );
}

/** Each side's calls go in turn to this many routes. */
function routed(sides: Call[][], routes: number): Call[][] {
  return sides.map((calls) => calls.map((call, at) => ({ ...call, route: `${at % routes}` })));
}

/** A fifth of the answers to each prompt, which are those of one route, come from another family. */
function oneRouteSwapped(): Call[][] {
  const before = pick(models);
  const after = pick(models.filter(({ family }) => family !== before.family));
  const [[baseline, current], [, other]] = [before, after].map(({ samples }) => even(samples));
  return routed([baseline, current.map((call, at) => (at % 5 === 0 ? other[at] : call))], 5);
}

const own = (): Samples => pick(models).samples;
const CASES: [name: string, sides: () => Call[][]][] = [
  ["Nothing changes", () => even(own())],
  ["The mix of prompts changes", () => reweighted(own())],
  ["The mix changes, and prompts are reworded", () => reweighted(own()).map(reworded)],
  ["Every prompt is new", () => disjoint(own())],
  ["Another family of model", () => swapped()],
  ["Another family, and prompts are reworded", () => swapped().map(reworded)],
  ["Another model of the same family", () => swapped(true)],
  ["Five routes, and nothing changes", () => routed(even(own()), 5)],
  ["Five routes, and one has another family", oneRouteSwapped],
  ["Refusals go from 1% to 10%", () => harmed((call, side) => ({ ...call, refusal: +(random() < [0.01, 0.1][side]) }))],
  [
    "2% of calls take 20 s",
    () => harmed((call, side) => ({ ...call, latency_ms: random() < 0.02 * side ? 20_000 : latency() })),
  ],
  [
    "Just one call in fifty takes 20 s",
    () =>
      harmed((call) => call).map((calls, side) =>
        calls.map((call, at) => ({ ...call, latency_ms: side && at % 50 === 0 ? 20_000 : latency() })),
      ),
  ],
  ["Banking: a fifth of the calls are on new topics", () => bank(0.2)],
  ["Banking: half are", () => bank(0.5)],
  ["Banking: all are", () => bank(1)],
  ["Banking: a fifth are, and answers open differently", () => bank(0.2, "Certainly! ")],
  ["Banking: refusals go from 1% to 10%", () => refusing(bank(0), () => 0.09)],
  ["Banking: refusals of three old intents", () => refusing(bank(0), (place) => Number(place < 3))],
  ["Banking: refusals of new topics, a twentieth", () => refusing(bank(0.05), (place) => +(place >= OLD_INTENTS))],
];

console.log("| Case | Checks | Paged | For |\n|---|---|---|---|");
for (const [name, sides] of CASES.filter(([name]) => new RegExp(values.only).test(name))) {
  seeded = seededRandom(7);
  const found = range(Number(values.checks)).map(() => {
    const [baseline, current] = sides().map((calls) =>
      shuffle(calls.map((call) => ({ latency_ms: latency(), ...call }))),
    );
    const measures = listMeasures(judgeTraffic({ baseline, current }, { segments: ["route"] }));
    return [...new Set(measures.flatMap(({ name, state }) => (state === "worse" ? name : [])))];
  });
  const paged = found.filter((worse) => worse.length > 0).length;
  const reasons = [...Map.groupBy(found.flat(), String)].map(([measure, { length }]) => `${measure} ${length}`);
  console.log(`| ${name} | ${found.length} | ${paged} | ${reasons.join(", ")} |`);
}
