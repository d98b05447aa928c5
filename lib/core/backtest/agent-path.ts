import type { CheckStatus } from "@/lib/core/checks/report";
import { sliceFrame } from "@/lib/core/frame";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import type { Performance } from "@/lib/core/metrics/performance";
import { slicePredictions } from "@/lib/core/metrics/rows";
import type { Action, Proposal, Verdict } from "@/lib/core/runs/proposal";
import type { Predictions } from "@/lib/core/target";
import { findCause } from "@/lib/core/triage/cause";
import { estimateLatest } from "@/lib/core/triage/estimate";
import type { EarlierRun, Evidence, FeatureStats } from "@/lib/core/triage/evidence";
import { explain } from "@/lib/core/triage/explain";
import { type Fitter, rememberFits } from "@/lib/core/triage/fit-recent";
import type { Champion, History } from "@/lib/core/triage/history";
import { summariseInputs } from "@/lib/core/triage/inputs";
import { readPerformance } from "@/lib/core/triage/performance";
import { retrainBuiltIn } from "@/lib/core/triage/retrain";
import { compareSuccession } from "@/lib/core/triage/succession";
import { runTrial } from "@/lib/core/triage/trial";
import { decide, type Subject } from "@/lib/core/triage/verdict";
import { recentWindows } from "@/lib/core/versions/recent-windows";

import { type Checker, checkerOf } from "./checker";
import { asKnown, type Stream, scoreWindow, type Timeline } from "./stream";

export interface AgentStep {
  index: number;
  value: number | null;
  /** IGNORE too where the check gave no cause to investigate. */
  verdict: Verdict;
  action: Action | null;
  paged: boolean;
  promoted: boolean;
  rationale: string | null;
}

/** A champion, and what goes with it while it serves. */
interface Reign extends Champion {
  model: BoostedModel;
  /** For the whole stream. A history is given only those up to its last row. */
  predictions: Predictions;
  /** Against its own reference. */
  check: Checker;
  earlier: EarlierRun[];
  predecessor: Reign | null;
}

/** Replays the server's loop, a window at a time, with a person who approves every proposal at once. */
export function* agentPath(
  stream: Stream,
  timeline: Timeline,
  first: { model: BoostedModel; bar: Performance | null },
): Generator<AgentStep> {
  const crown = (
    model: BoostedModel,
    rest: Pick<Reign, "bar" | "trained_until" | "serving_since" | "check" | "predecessor">,
  ): Reign => ({
    origin: "built_in",
    model,
    predictions: predict(model, stream.features),
    earlier: [],
    ...rest,
  });
  const { reference } = timeline;
  let reign = crown(first.model, {
    bar: first.bar,
    trained_until: reference.end,
    serving_since: reference.end,
    check: checkerOf(stream, [reference]),
    predecessor: null,
  });
  const fitter = rememberFits();
  const checks: { id: number; status: CheckStatus }[] = [];

  for (const [index, window] of timeline.windows.entries()) {
    const value = scoreWindow(stream, window, slicePredictions(reign.predictions, window.start, window.end));
    const report = reign.check(window, window.end <= window.labelled_until);
    checks.push({ id: index, status: report.status });
    const history = historyAt(stream, timeline, checks, reign);
    const proposal = findCause(history, report)
      ? investigate(history, summariseInputs(report, checks), reign, fitter)
      : null;
    const action = proposal?.action ?? null;
    if (action)
      reign.earlier.push({
        check_id: index,
        action,
        concern: proposal?.concern ?? null,
        approval: "approved",
        note: null,
      });

    const retrained = action === "retrain" ? retrainBuiltIn(history, {}, fitter) : null;
    // A trade-off goes back to the person, who approves that too.
    const promoted = retrained !== null && "model" in retrained && retrained.judgement.decision !== "reject";
    if (promoted) {
      const { model, judgement, holdout } = retrained;
      const check = checkerOf(
        stream,
        recentWindows(history.windows, holdout).map((id) => timeline.windows[id]),
      );
      reign = crown(model, {
        bar: judgement.challenger,
        trained_until: holdout.end,
        serving_since: window.end,
        check,
        predecessor: reign,
      });
    } else if (action === "accept_baseline") {
      reign.check = checkerOf(stream, [window]);
    } else if (action === "rollback" && reign.predecessor) {
      reign = { ...reign.predecessor, serving_since: window.end };
    }
    yield {
      index,
      value,
      verdict: proposal?.verdict ?? "IGNORE",
      action,
      paged: action !== null,
      promoted,
      rationale: proposal?.rationale ?? null,
    };
  }
}

/** All that is known once the last of these checks is made. Nothing later is in it. */
function historyAt(stream: Stream, timeline: Timeline, checks: { status: CheckStatus }[], reign: Reign): History {
  const { end, labelled_until } = timeline.windows[checks.length - 1];
  const windows = checks.map(({ status }, id) => {
    const { start, end } = timeline.windows[id];
    const arrived = end <= labelled_until ? "mature" : "provisional";
    return { id, start, end, state: status === "broken" ? status : arrived } as const;
  });
  const labels = stream.labels.slice(0, end);
  for (const window of windows) if (window.state !== "mature") labels.fill(Number.NaN, window.start, window.end);
  const { origin, trained_until, serving_since, bar } = reign;
  return {
    target: asKnown(stream, { start: 0, end: labelled_until }).target,
    metric: stream.metric,
    features: sliceFrame(stream.features, 0, end),
    labels,
    predictions: slicePredictions(reign.predictions, 0, end),
    times: stream.times?.subarray(0, end) ?? null,
    reference: timeline.reference,
    windows,
    champion: { origin, trained_until, serving_since, bar },
  };
}

/** What the agent does with its tools. */
function investigate(
  history: History,
  inputs: FeatureStats,
  { earlier, predecessor }: Reign,
  fitter: Fitter,
): Proposal {
  const sources: { [Name in Subject]: () => Evidence[Name] } = {
    inputs: () => inputs,
    performance: () => readPerformance(history),
    estimate: () => estimateLatest(history),
    incidents: () => [],
    earlier: () => earlier,
    trial: () => runTrial(history, {}, fitter),
    succession: () => compareSuccession(history, predecessor?.model ?? null),
    explanation: () => explain(history, inputs),
  };
  const evidence: Partial<Evidence> = {};
  for (;;) {
    const standing = decide(evidence);
    if ("proposal" in standing) return standing.proposal;
    for (const subject of standing.lacks) Object.assign(evidence, { [subject]: sources[subject]() });
  }
}
