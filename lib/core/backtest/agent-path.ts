import type { CheckReport } from "@/lib/core/checks/report";
import { type Action, type Proposal, TOPICS, type Topic, type Verdict } from "@/lib/core/investigations/proposal";
import type { BoostedModel } from "@/lib/core/learner/model";
import { predict } from "@/lib/core/learner/predict";
import { measure } from "@/lib/core/metrics/measure";
import type { Performance } from "@/lib/core/metrics/performance";
import { slicePredictions } from "@/lib/core/metrics/rows";
import type { Predictions } from "@/lib/core/target";
import { carryLedgers } from "@/lib/core/triage/assess-parts";
import { estimateLatest } from "@/lib/core/triage/estimate";
import type { Evidence } from "@/lib/core/triage/evidence";
import { explain } from "@/lib/core/triage/explain";
import type { History } from "@/lib/core/triage/history";
import { summariseInputs } from "@/lib/core/triage/inputs";
import { SUMMARIES_WITH_PARTS } from "@/lib/core/triage/parts";
import { type Problem, type ProblemEvent, transition } from "@/lib/core/triage/problem";
import { retrainBuiltIn } from "@/lib/core/triage/retrain";
import { LASTING } from "@/lib/core/triage/rules";
import { assess, type Facts, onsetsOf, readPerformance, readSignals, sinceHarmed } from "@/lib/core/triage/signals";
import { type Summary, summarise } from "@/lib/core/triage/summary";
import { findFallen } from "@/lib/core/triage/threshold";
import { faultsOf, trustLabels } from "@/lib/core/triage/trust";
import { decide, type Subject } from "@/lib/core/triage/verdict";
import {
  chooseExplained,
  chooseJudged,
  chooseReading,
  isTrainable,
  periodOf,
  type RowsToRead,
  type WindowFacts,
} from "@/lib/core/triage/windows";
import { recentWindows } from "@/lib/core/versions/recent-windows";
import { type Checker, checkerOf } from "./checker";
import { type Contender, extentOf, historyOf } from "./history";
import { type Stream, scoreWindow, type Timeline } from "./stream";

export interface AgentStep {
  index: number;
  value: number | null;
  /** IGNORE too where the check gave no cause to investigate. */
  verdict: Verdict;
  action: Action | null;
  confidence: number | null;
  paged: boolean;
  promoted: boolean;
  rationale: string | null;
}

/** The first champion: the built-in learner's, or with no model, the user's own logged predictions. */
export interface FirstChampion {
  model: BoostedModel | null;
  predictions: Predictions;
  expected: Performance | null;
}

/** A champion, and what the server stores about it. */
interface Champion extends FirstChampion, Contender {
  /** Against its own reference. */
  check: Checker;
  summaries: Summary[];
  ledger_after: number | null;
  predecessor: Champion | null;
}

/** Replays the server's loop, a window at a time, with a person who approves every proposal at once. */
export function* agentPath(
  stream: Stream,
  timeline: Timeline,
  first: FirstChampion,
  price: number,
): Generator<AgentStep> {
  const loop = new Loop(stream, timeline, first, price);
  for (const index of timeline.windows.keys()) yield loop.step(index);
}

class Loop {
  #champion: Champion;
  readonly #windows: WindowFacts[] = [];
  readonly #checks: (CheckReport & { id: number })[] = [];
  #estimates: Facts["estimates"] = [];
  readonly #problems: Record<Topic, Problem | null> = { data: null, model: null, versions: null };

  constructor(
    readonly stream: Stream,
    readonly timeline: Timeline,
    first: FirstChampion,
    readonly price: number,
  ) {
    const check = checkerOf(stream, [timeline.reference]);
    this.#champion = { ...first, check, trained_through: -1, summaries: [], ledger_after: null, predecessor: null };
  }

  step(index: number): AgentStep {
    const window = this.timeline.windows[index];
    const value = scoreWindow(
      this.stream,
      window,
      slicePredictions(this.#champion.predictions, window.start, window.end),
    );
    const report = this.#check(index);
    for (const facts of this.#windows) {
      const { start, end } = this.timeline.windows[facts.id];
      const before = this.timeline.windows[index - 1]?.labelled_until ?? 0;
      if (start < window.labelled_until && end > before) this.#takeLabels(facts);
    }
    if (report.status !== "broken" && this.#windows[index].labels.state === "provisional") this.#estimate();

    const facts = this.#facts();
    const signals = readSignals(facts);
    for (const topic of TOPICS) {
      const signal = signals[topic];
      if (signal !== undefined) this.#apply(topic, { type: "evidence", signal });
    }
    const asking = TOPICS.filter((topic) => this.#problems[topic]?.question);
    const hasCause = report.status === "broken" || report.status === "drifted" || this.#problems.model !== null;
    const proposal = hasCause || asking.length > 0 ? this.#investigate(facts, asking.at(-1)) : null;
    const promoted = asking.map((topic) => this.#approve(topic, facts)).includes(true);
    const { verdict = "IGNORE", action = null, confidence = null, rationale = null } = proposal ?? {};
    return { index, value, verdict, action, confidence, paged: asking.length > 0, promoted, rationale };
  }

  #check(id: number): CheckReport {
    const window = this.timeline.windows[id];
    const report = this.#champion.check(window, window.end <= window.labelled_until, this.#checks.at(-1)?.usual ?? []);
    this.#checks.push({ ...report, id });
    const faults = faultsOf(report.findings, { label: this.stream.label });
    const labels = { state: "provisional" } as const;
    const extent = extentOf(this.stream, window);
    this.#windows.push({ id, ...extent, ...faults, labelled: 0, labels, metric: null, is_held: false });
    return report;
  }

  #takeLabels(window: WindowFacts): void {
    const [champion, { metric }] = [this.#champion, this.stream];
    window.labels = { state: "complete" };
    const rows = this.#read({ windows: [window], reference: false });
    const performance = measure(rows.target, rows.labels, rows.predictions);
    const labels = trustLabels(rows, true);
    Object.assign(window, { labels, labelled: performance.rows, metric: performance.metrics[metric] ?? null });
    window.is_urgent = findFallen(performance.metrics, champion.expected?.metrics) !== undefined;

    const windows = this.#windows.slice(0, window.id + 1);
    const terms = { metric, expected: champion.expected?.metrics[metric] ?? null, period: this.#period(windows) };
    const tested = windows.filter(({ id }) => id > champion.trained_through);
    const judged = tested.length > 0 ? chooseJudged(tested, champion.summaries, terms) : [];
    if (judged.length === 0) return;
    const needsOwn = !champion.model || !champion.predecessor || window.faulty.length > 0;
    const reading = chooseReading(windows, judged, terms.period, needsOwn ? champion.trained_through : null);
    const { predecessor, summaries } = champion;
    const [record, edge, parts] = [this.#record(), summaries.at(-SUMMARIES_WITH_PARTS), summaries.at(-1)?.parts ?? []];
    const made = summarise(this.#read(reading, windows), {
      judged,
      earlier: record && edge ? carryLedgers(record, parts, edge) : parts,
      ruled: [],
      is_reference_fair: !predecessor,
      previous: summaries.at(-1)?.metric ?? null,
      predecessor: summaries.length < LASTING ? (predecessor?.model ?? null) : null,
    });
    if (made) summaries.push(made.summary);
    delete summaries.at(-1 - SUMMARIES_WITH_PARTS)?.parts;
    champion.expected = made?.expected ?? champion.expected;
  }

  #estimate(): void {
    const history = this.#readLatest();
    const [{ id }] = this.#windows.slice(-1);
    const estimate = estimateLatest(history);
    if (estimate) this.#estimates.push({ ...estimate, check_id: id });
  }

  #record(): Facts["record"] {
    const { expected, summaries, ledger_after } = this.#champion;
    return expected && { metric: this.stream.metric, expected, summaries, ledger_after, price: this.price };
  }

  #facts(): Facts {
    const { summaries, model } = this.#champion;
    const { metric, label } = this.stream;
    const [latest] = this.#windows.slice(-1);
    const labelled = summaries.at(-1)?.check_id ?? this.#champion.trained_through;
    return {
      metric,
      inputs: summariseInputs(this.#checks[latest.id], this.#checks, label),
      is_alerted: false,
      labels: { ...latest.labels, share: latest.labelled / latest.rows },
      record: this.#record(),
      is_built_in: model !== null,
      estimates: this.#estimates.filter(({ check_id }) => check_id > labelled),
      held: null,
    };
  }

  #apply(topic: Topic, event: ProblemEvent): void {
    this.#problems[topic] = transition(this.#problems[topic], event).problem;
  }

  /** What the agent does with its tools. */
  #investigate(facts: Facts, topic?: Topic): Proposal {
    const { harm, ledger, succession } = assess(facts);
    const harmed = sinceHarmed(facts, harm);
    const since = ledger?.saving && this.#windows[ledger.saving.since.check_id].times?.[0];
    const sources: { [Name in Subject]: () => Evidence[Name] } = {
      inputs: () => facts.inputs,
      performance: () => readPerformance(facts),
      estimate: () => facts.estimates.find(({ check_id }) => check_id === facts.inputs.check_id) ?? null,
      incidents: () => [],
      problems: () =>
        TOPICS.flatMap((topic, id) => (this.#problems[topic] ? { ...this.#problems[topic], id, topic } : [])),
      ledger: () => ledger && { ...ledger, since_time: since ? new Date(since).toISOString() : null },
      succession: () => succession,
      explanation: () => explain(this.#readLatest(harmed), facts.inputs, harmed),
    };
    const evidence: Partial<Evidence> = {};
    for (;;) {
      const standing = decide(evidence, topic);
      if ("proposal" in standing) return standing.proposal;
      for (const subject of standing.lacks) Object.assign(evidence, { [subject]: sources[subject]() });
    }
  }

  /** Gives whether a challenger was promoted. */
  #approve(topic: Topic, facts: Facts): boolean {
    const action = this.#problems[topic]?.question ?? "acknowledge";
    if (action === "retrain") return this.#retrain(facts);
    this.#apply(topic, { type: "answered", action, decision: "approve", note: null });
    const { predecessor } = this.#champion;
    if (action === "rollback" && predecessor) this.#replaceChampion(predecessor);
    if (action === "accept_baseline")
      this.#champion.check = checkerOf(this.stream, [this.timeline.windows[facts.inputs.check_id]]);
    return false;
  }

  #retrain(facts: Facts): boolean {
    const history = this.#read({ windows: this.#windows.filter(isTrainable), reference: true });
    const retrained = retrainBuiltIn(history, onsetsOf(facts));
    if ("refusal" in retrained) return false;
    // A trade-off goes back to the person, who approves that too.
    if (retrained.judgement.decision === "reject") {
      this.#champion.ledger_after = this.#champion.summaries.at(-1)?.check_id ?? null;
      this.#apply("model", { type: "tried" });
      return false;
    }
    const { model, judgement, holdout } = retrained;
    const ids = recentWindows(history.windows, holdout);
    this.#replaceChampion({
      model,
      predictions: predict(model, this.stream.features, this.stream.weights),
      expected: judgement.challenger,
      check:
        ids.length > 0
          ? checkerOf(
              this.stream,
              ids.map((id) => this.timeline.windows[id]),
            )
          : this.#champion.check,
      trained_through: history.windows.findLast(({ start }) => start < holdout.end)?.id ?? -1,
      predecessor: this.#champion,
    });
    return true;
  }

  #replaceChampion(champion: Omit<Champion, "summaries" | "ledger_after">): void {
    this.#champion = { ...champion, summaries: [], ledger_after: null };
    this.#estimates = [];
    this.#apply("model", { type: "evidence", signal: null });
  }

  #period(windows: WindowFacts[]): number {
    return periodOf(extentOf(this.stream, this.timeline.reference), windows);
  }

  #read(reading: RowsToRead, known = this.#windows): History {
    return historyOf(this.stream, this.timeline, reading, this.#champion, this.#period(known));
  }

  #readLatest(harmedSince: number | null = null): History {
    const windows = this.#windows;
    return this.#read(chooseReading(windows, chooseExplained(windows, harmedSince), this.#period(windows), null));
  }
}
