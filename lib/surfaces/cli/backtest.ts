import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import colors from "picocolors";
import type { AgentStep } from "@/lib/core/backtest/agent-path";
import { type Backtest, beginReplay, endReplay, POLICIES, replayAgent } from "@/lib/core/backtest/backtest";
import { DEFAULT_REPLAY, type ReplayOptions, type Stream } from "@/lib/core/backtest/stream";
import { describeLeftOut, headline, outcomeOf, POLICY_LABELS } from "@/lib/core/backtest/summary";
import { formatMetric, metricName } from "@/lib/core/metrics/catalogue";
import { computeInThread } from "@/lib/platform/compute/pool";
import { readStream, type StreamSource } from "@/lib/rows/read-stream";
import { withTableFile } from "./from-sources";
import { withProgressBar } from "./progress-bar";
import { readOptionsOf, type TableFlags } from "./table-options";

interface BacktestFlags extends TableFlags, Partial<ReplayOptions>, Omit<StreamSource, "path" | "options"> {
  time?: string;
  json?: boolean;
  html?: string;
}

export async function runBacktest(path: string, flags: BacktestFlags): Promise<void> {
  const schedule = { ...DEFAULT_REPLAY, ...flags };
  const options = { ...readOptionsOf(flags), time: flags.time };
  const stream = await withTableFile(path, options, (file) => readStream({ ...flags, path: file, options }, schedule));
  const result = await withProgressBar((show) =>
    backtestOnTwoThreads(stream, schedule, (done) =>
      show(`window ${done} of ${schedule.windows}`, done / schedule.windows),
    ),
  );
  if (flags.html) {
    const { renderBacktestReport } = await import("@/lib/surfaces/reports/backtest");
    await writeFile(flags.html, renderBacktestReport(result, basename(path)));
  }
  console.log(flags.json ? JSON.stringify(result, null, 2) : describeBacktest(result));
}

function describeBacktest(result: Backtest): string {
  const { metric, policies, windows } = result;
  const heading = `mean ${metricName(metric)}`;
  const line = (policy: string, mean: string, pages: string | number, retrains: string | number): string =>
    `${policy.padEnd(22)}${mean.padStart(heading.length)}${String(pages).padStart(8)}${String(retrains).padStart(10)}`;
  const table = POLICIES.map((policy) => {
    const { mean, pages, retrains } = policies[policy];
    return line(POLICY_LABELS[policy], formatMetric(metric, mean), pages, retrains);
  });
  const pages = windows
    .filter(({ paged }) => paged)
    .map((step) => {
      const when = [`window ${step.index}`.padEnd(10), step.start_time?.slice(0, 10)].filter(Boolean).join(" ");
      return `${when}  ${step.verdict.padEnd(8)}  ${metricName(metric)} ${formatMetric(metric, step.value)}  ${outcomeOf(step)}`;
    });
  return [
    colors.bold(headline(result)),
    describeLeftOut(result),
    [colors.dim(line("policy", heading, "pages", "retrains")), ...table].join("\n"),
    pages.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The backtest, with the simple policies replayed in another thread. `onWindow` hears how many windows are done. */
async function backtestOnTwoThreads(
  stream: Stream,
  schedule: ReplayOptions,
  onWindow: (done: number) => void,
): Promise<Backtest> {
  const replay = beginReplay(stream, schedule);
  async function followAgent(): Promise<AgentStep[]> {
    const steps: AgentStep[] = [];
    for (const step of replayAgent(replay)) {
      onWindow(steps.push(step));
      // The other thread gets its task only while this one's event loop turns.
      await setImmediate();
    }
    return steps;
  }
  const [baselines, steps] = await Promise.all([computeInThread("replayBaselines", replay), followAgent()]);
  return endReplay(replay, steps, baselines);
}
