import { mean } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import { predict } from "@/lib/core/learner/predict";
import { hasEnoughLabels } from "@/lib/core/metrics/labels";
import { measure } from "@/lib/core/metrics/measure";
import type { Metric } from "@/lib/core/metrics/performance";
import { slicePredictions } from "@/lib/core/metrics/rows";
import { fitFirstChampion } from "@/lib/core/triage/expected";
import { PRICE } from "@/lib/core/triage/rules";
import { type AgentStep, agentPath, type FirstChampion } from "./agent-path";
import { type Baseline, type BaselineSteps, baselinePaths, timetablePath } from "./baselines";
import { asKnown, cutTimeline, type ReplayOptions, type Stream, type Timeline } from "./stream";

export const POLICIES = ["never", "every_window", "psi_rule", "schedule", "agent"] as const;
export type Policy = (typeof POLICIES)[number];

interface PolicyResult {
  /** Over the windows on which the metric is defined. */
  mean: number | null;
  pages: number;
  /** The times that a new model took over. */
  retrains: number;
}

export interface Backtest {
  metric: Metric;
  rows: { reference: number; replayed: number };
  label_delay: number;
  /** Columns of text and embeddings, which were neither checked nor learnt from. */
  left_out: string[];
  policies: Record<Policy, PolicyResult>;
  /** The agent's path, with what the other policies scored beside it. */
  windows: (AgentStep & { start_time: string | null; baselines: Record<Baseline | "schedule", number | null> })[];
}

/** A stream, cut into windows, with the champion that every policy starts from. */
export interface Replay {
  stream: Stream;
  schedule: ReplayOptions;
  timeline: Timeline;
  first: FirstChampion;
}

/** Replays a stream under each policy. */
export function backtest(stream: Stream, schedule: ReplayOptions): Backtest {
  const replay = beginReplay(stream, schedule);
  return endReplay(replay, [...replayAgent(replay)], replayBaselines(replay));
}

export function beginReplay(stream: Stream, schedule: ReplayOptions): Replay {
  const timeline = cutTimeline(stream.labels.length, schedule);
  const reference = asKnown(stream, timeline.reference);
  if (!hasEnoughLabels({ task: "regression" }, reference.labels)) {
    throw new DriftpenError("invalid_input", `Too few rows of the reference have a value in \`${stream.label}\`.`);
  }
  const { logged } = stream;
  if (logged) {
    const expected = measure(reference.target, reference.labels, slicePredictions(logged, 0, timeline.reference.end));
    return { stream, schedule, timeline, first: { model: null, predictions: logged, expected } };
  }
  const { model, expected } = fitFirstChampion(reference);
  return {
    stream,
    schedule,
    timeline,
    first: { model, predictions: predict(model, stream.features, stream.weights), expected },
  };
}

export function replayAgent({ stream, timeline, first, schedule }: Replay): Generator<AgentStep> {
  return agentPath(stream, timeline, first, schedule.pagePrice ?? PRICE);
}

export function replayBaselines({ stream, timeline, first }: Replay): BaselineSteps[] {
  return [...baselinePaths(stream, timeline, first.predictions)];
}

export function endReplay(
  { stream, schedule, timeline, first }: Replay,
  agentSteps: AgentStep[],
  baselines: BaselineSteps[],
): Backtest {
  const pages = agentSteps.filter(({ paged }) => paged).length;
  const timetable = [...timetablePath(stream, timeline, first.predictions, pages, baselines)];
  const steps = agentSteps.map((agent, index) => ({ agent, schedule: timetable[index], ...baselines[index] }));
  const total = (policy: Policy): PolicyResult => ({
    mean: mean(steps, (step) => step[policy].value) ?? null,
    pages: steps.filter((step) => step[policy].paged).length,
    retrains: steps.filter((step) => step[policy].promoted).length,
  });
  return {
    metric: stream.metric,
    rows: { reference: timeline.reference.end, replayed: stream.labels.length - timeline.reference.end },
    label_delay: schedule.labelDelay,
    left_out: stream.unlearned ?? [],
    policies: {
      never: total("never"),
      every_window: total("every_window"),
      psi_rule: total("psi_rule"),
      schedule: total("schedule"),
      agent: total("agent"),
    },
    windows: steps.map(({ agent, never, every_window, psi_rule, schedule }, index) => ({
      ...agent,
      start_time: stream.times && new Date(stream.times[timeline.windows[index].start]).toISOString(),
      baselines: {
        never: never.value,
        every_window: every_window.value,
        psi_rule: psi_rule.value,
        schedule: schedule.value,
      },
    })),
  };
}
