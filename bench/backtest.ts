// npx tsx bench/backtest.ts DATA [streams|late|others|generated|controls|cuts] [NAME...]
// What the agent keeps of retraining's gain, how often it pages, and whether its confidence is a true chance.
import { groups, mean, sum } from "d3-array";
import type { AgentStep } from "@/lib/core/backtest/agent-path";
import { type Backtest, backtest, beginReplay, type Policy, replayAgent } from "@/lib/core/backtest/backtest";
import { DEFAULT_REPLAY, type ReplayOptions, type Stream } from "@/lib/core/backtest/stream";
import { formatMetric, lossOf } from "@/lib/core/metrics/catalogue";
import {
  badStretch,
  gradualChange,
  noisyLabels,
  rarePositives,
  recurringChange,
  shiftingInputs,
  suddenChanges,
  vanishingClass,
  weakSignal,
  weeklyCycle,
} from "./generated-streams";
import { OTHERS, type Variant } from "./other-streams";
import { listedStreams, loadStream, STREAM_NAMES, shuffled } from "./streams";

const [folder, part, ...only] = process.argv.slice(2);
if (!folder) throw new Error("Name the data folder.");

const GIVEN: Record<string, Variant> = Object.fromEntries([
  ...Object.entries(listedStreams(folder)).map(([name, load]) => [name, { load }]),
  ...STREAM_NAMES.map((name) => [name, { load: () => loadStream(folder, name) }]),
]);
const GENERATED: Record<string, Variant> = Object.fromEntries(
  [suddenChanges, gradualChange, recurringChange, badStretch, shiftingInputs, noisyLabels].map((make) => [
    make.name,
    { load: async () => make(20_000, 1) },
  ]),
);

function wanted<Item>(all: Record<string, Item>): [string, Item][] {
  return Object.entries(all).filter(([name]) => only.length === 0 || only.includes(name));
}

/** The share of never retraining's loss that a policy saves. */
function saved({ metric, policies }: Backtest, policy: Policy): number {
  return 1 - lossOf(metric, policies[policy].mean ?? 0) / lossOf(metric, policies.never.mean ?? 0);
}

const percent = (share = Number.NaN): string => `${(100 * share).toFixed(1)}%`;

function pool(results: Backtest[]): void {
  if (results.length === 0) return;
  const total = (policy: Policy): number => sum(results, (result) => saved(result, policy));
  const [agent, schedule] = [total("agent"), total("schedule")].map((each) => percent(each / total("every_window")));
  const [pages, psi] = (["agent", "psi_rule"] as const).map((each) => mean(results, (r) => r.policies[each].pages));
  console.log(`Kept ${agent}, timetable ${schedule}; ${pages?.toFixed(1)} pages, PSI rule ${psi?.toFixed(1)}`);
}

function checkConfidence(steps: AgentStep[]): void {
  const retrains = steps.filter(({ action }) => action === "retrain");
  for (const [band, some] of groups(retrains, ({ confidence }) =>
    (confidence ?? 0) >= 0.9 ? "0.9 up" : "under 0.9",
  )) {
    const [said, passed] = [mean(some, (step) => step.confidence), mean(some, (step) => Number(step.promoted))];
    console.log(
      `Confidence ${band}: ${some.length} retrains, ${percent(said)} stated, ${percent(passed)} passed the gate`,
    );
  }
}

async function replayStreams(variants: Record<string, Variant>, labelDelay = 0): Promise<void> {
  const results = new Map<string, Backtest>();
  console.log("stream | never | saved by every window | by timetable | by agent | pages | retrains");
  for (const [name, { load, schedule }] of wanted(variants)) {
    const result = backtest(await load(folder), { ...DEFAULT_REPLAY, ...schedule, labelDelay });
    const { never, agent } = result.policies;
    const shares = (["every_window", "schedule", "agent"] as const).map((policy) => percent(saved(result, policy)));
    console.log([name, formatMetric(result.metric, never.mean), ...shares, agent.pages, agent.retrains].join(" | "));
    results.set(name, result);
  }
  pool([...results.values()]);
  checkConfidence([...results.values()].flatMap(({ windows }) => windows));
}

function pagesOf(stream: Stream, schedule: Partial<ReplayOptions> = {}): number {
  return sum(replayAgent(beginReplay(stream, { ...DEFAULT_REPLAY, ...schedule })), ({ paged }) => Number(paged));
}

async function replayControls(): Promise<void> {
  for (const [name, { load }] of wanted(GIVEN)) {
    console.log(`${name}, shuffled: ${pagesOf(shuffled(await load(folder), 1))} pages in 40 windows`);
  }
  const controls: Record<string, [make: (seed: number) => Stream, windows: number]> = {
    "weekly cycle": [(seed) => weeklyCycle(140, 300, seed), 112],
    "weekly cycle, with no times": [(seed) => ({ ...weeklyCycle(140, 300, seed), times: null }), 112],
    "0.3% positives": [(seed) => rarePositives(100_000, seed), 40],
    "a weak signal": [(seed) => weakSignal(10_000, seed), 40],
    "a small class vanishes (one page each is right)": [(seed) => vanishingClass(20_000, seed), 40],
  };
  for (const [name, [make, windows]] of wanted(controls)) {
    console.log(`${name}: ${sum([1, 2], (seed) => pagesOf(make(seed), { windows }))} pages in ${2 * windows} windows`);
  }
}

async function replayCuts(): Promise<void> {
  console.log("stream | pages in 20 windows | 40 | 160");
  for (const [name, { load }] of wanted(GIVEN)) {
    const stream = await load(folder);
    console.log([name, ...[20, 40, 160].map((windows) => pagesOf(stream, { windows }))].join(" | "));
  }
  for (const make of [suddenChanges, gradualChange]) {
    const [few, many] = [20_000, 200_000].map((rows) => pagesOf(make(rows, 1)));
    console.log(`${make.name}: ${few} pages, and ${many} with ten times the rows`);
  }
}

const PARTS: Record<string, () => Promise<void>> = {
  streams: () => replayStreams(GIVEN),
  late: () => replayStreams(GIVEN, 2),
  others: () => replayStreams(OTHERS),
  generated: () => replayStreams(GENERATED),
  controls: replayControls,
  cuts: replayCuts,
};
for (const name of part ? [part] : Object.keys(PARTS)) await PARTS[name]();
