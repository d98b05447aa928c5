// npx tsx bench/backtest.ts DATA [streams|late|controls]: what the agent keeps of retraining's gain, and how often it pages.
import { mean, median } from "d3-array";
import { agentPath } from "@/lib/core/backtest/agent-path";
import { backtest } from "@/lib/core/backtest/backtest";
import { asKnown, cutTimeline, DEFAULT_SCHEDULE, type Schedule, type Stream } from "@/lib/core/backtest/stream";
import { gainKept } from "@/lib/core/backtest/summary";
import { formatMetric } from "@/lib/core/metrics/catalogue";
import { fitFirstChampion } from "@/lib/core/triage/first-champion";
import { gradualChange, rarePositives, suddenChanges, vanishingClass, weeklyCycle } from "./generated-streams";
import { loadStream, STREAM_NAMES, shuffled } from "./streams";

const [folder, ...named] = process.argv.slice(2);
if (!folder) throw new Error("Name the data folder.");

async function replayStreams(labelDelay: number): Promise<void> {
  const helped: { kept: number; pages: number }[] = [];
  const replay = (name: string, stream: Stream): { kept: number | null; pages: number } => {
    const result = backtest(stream, { ...DEFAULT_SCHEDULE, labelDelay });
    const { never, every_window, psi_rule, agent } = result.policies;
    const means = [never, every_window, agent].map((policy) => formatMetric(result.metric, policy.mean));
    const kept = gainKept(result);
    const share = kept === null ? "no gain" : `${Math.round(100 * kept)}%`;
    console.log([name, ...means, share, agent.pages, agent.retrains, psi_rule.pages].join(" | "));
    return { kept, pages: agent.pages };
  };
  console.log(
    `Labels ${labelDelay} windows late\nstream | never | every window | agent | kept | pages | retrains | PSI rule's pages`,
  );
  for (const name of STREAM_NAMES) {
    const { kept, pages } = replay(name, await loadStream(folder, name));
    if (kept !== null) helped.push({ kept, pages });
  }
  const [kept, pages] = [median(helped, (row) => 100 * row.kept), mean(helped, (row) => row.pages)];
  console.log(`Where retraining helps: median kept ${kept?.toFixed(0)}%, mean pages ${pages?.toFixed(1)}`);
  replay("generated, sudden", suddenChanges(20_000, 1));
  replay("generated, gradual", gradualChange(20_000, 1));
}

function countPages(name: string, streams: Stream[], schedule: Schedule = DEFAULT_SCHEDULE): void {
  const steps = streams.flatMap((stream) => {
    const timeline = cutTimeline(stream.labels.length, schedule);
    return [...agentPath(stream, timeline, fitFirstChampion(asKnown(stream, timeline.reference)))];
  });
  console.log(`${name}: ${steps.filter(({ paged }) => paged).length} pages in ${steps.length} windows`);
}

async function replayControls(): Promise<void> {
  const each = (make: (seed: number) => Stream): Stream[] => [1, 2].map(make);
  for (const name of STREAM_NAMES) {
    const stream = await loadStream(folder, name);
    countPages(
      `${name}, shuffled`,
      each((seed) => shuffled(stream, seed)),
    );
  }
  const weeks = each((seed) => weeklyCycle(140, 300, seed));
  const daily = { ...DEFAULT_SCHEDULE, windows: 112 };
  countPages("weekly cycle", weeks, daily);
  countPages(
    "weekly cycle, with no times",
    weeks.map((stream) => ({ ...stream, times: null })),
    daily,
  );
  countPages(
    "0.3% positives",
    each((seed) => rarePositives(100_000, seed)),
  );
  countPages(
    "a small class vanishes (one page each is right)",
    each((seed) => vanishingClass(20_000, seed)),
  );
}

const PARTS: Record<string, () => Promise<void>> = {
  streams: () => replayStreams(0),
  late: () => replayStreams(2),
  controls: replayControls,
};
for (const part of named.length > 0 ? named : Object.keys(PARTS)) await PARTS[part]();
