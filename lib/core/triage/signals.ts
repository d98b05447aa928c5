// From the stored evidence to what is wrong, in the order of triage.

import { sort } from "d3-array";
import type { Action, Topic } from "@/lib/core/investigations/proposal";
import type { Metric } from "@/lib/core/metrics/performance";
import { SHARE_FLAGGED } from "@/lib/core/models/user-rules";
import { signalOf } from "@/lib/core/traffic/signal";
import { assessHarm, assessLedger, assessPredecessor, shortfallIn, type TrackRecord } from "./assess";
import { assessParts, explainByDecisions, judgesParts } from "./assess-parts";
import type {
  EstimateEvidence,
  FeatureStats,
  Harm,
  LedgerEvidence,
  PartHarm,
  PerformanceEvidence,
  Succession,
  VersionEvidence,
} from "./evidence";
import type { Reason, Signal } from "./problem";
import { LASTING, LEAST_HARM, SURE, WORSE } from "./rules";
import { assessVersions } from "./side-by-side";
import type { Summary } from "./summary";
import type { Onsets } from "./training";

/** What is stored about a model, as of its newest check. */
export interface Facts {
  metric: Metric | null;
  inputs: FeatureStats;
  /** An outside detector says that the inputs drifted. */
  is_alerted: boolean;
  /** The newest window's. */
  labels: PerformanceEvidence["labels"];
  /** Null while the champion has no expected level. */
  record: TrackRecord | null;
  is_built_in: boolean;
  /** The champion has had no labels yet, though the one that it replaced got them. */
  awaits_labels?: boolean;
  /** The logged names of versions that are not to be proposed: former champions, those that a person turned down, and one that awaits a decision. */
  retired?: string[];
  turned_down?: string[];
  contenders?: string[];
  /** Of the drifted windows since the last labelled one, oldest first. */
  estimates: (EstimateEvidence & { weight: number })[];
  /** The incidents that cover the newest window, and the newest summary if they cover that too. */
  held: { incident_ids: number[]; summary: Summary | null } | null;
}

interface Assessment {
  harm: Harm | null;
  ledger: LedgerEvidence | null;
  succession: Succession | null;
  parts: PartHarm[];
  versions: VersionEvidence[];
}

export function assess({ record, estimates, is_built_in }: Facts): Assessment {
  if (!record) return { harm: null, ledger: null, succession: null, parts: [], versions: [] };
  return {
    harm: assessHarm(record, estimates),
    ledger: assessLedger(record),
    succession: assessPredecessor(record, is_built_in),
    parts: assessParts(record),
    versions: assessVersions(record),
  };
}

const MOST_WINDOWS_SHOWN = 24;

const MOST_PARTS_SHOWN = 10;

export function readPerformance(facts: Facts): PerformanceEvidence | null {
  const { metric, record, labels } = facts;
  if (!metric) return null;
  const { harm, parts: clear, versions } = assess(facts);
  const harmed = sinceHarmed(facts, harm);
  const parts = record && harmed !== null && clear.length === 0 ? explainByDecisions(record, harmed) : clear;
  const summaries = record?.summaries.slice(-MOST_WINDOWS_SHOWN) ?? [];
  const since = harm?.since ?? 0;
  const latest =
    summaries.findLast(({ is_selective, precision, check_id }) => (!is_selective || precision) && check_id >= since) ??
    summaries.at(-1);
  return {
    metric,
    bar: record?.expected.metrics[metric] ?? null,
    recent: record && latest ? shortfallIn(record, latest) : null,
    ...(latest?.is_selective && !latest.precision && { is_skewed: true }),
    harm,
    labels,
    windows: summaries.map(({ check_id, metric }) => ({ id: check_id, value: metric?.value ?? null })),
    ...(parts.length > 0 && { parts: { worst: parts.slice(0, MOST_PARTS_SHOWN), count: parts.length } }),
    ...(versions.length > 0 && { versions }),
    ...(record?.weight && { weighted_by: record.weight }),
    ...(record && (harm || parts.length > 0) && readCauses(record, harmed, parts)),
  };
}

/** The check from which to look for a cause. An old doubt is not the beginning of a fall that only the newest estimate shows. */
export function sinceHarmed({ inputs, estimates }: Facts, harm: Harm | null): number | null {
  const hasJustFallen = estimates.some(({ check_id, decision }) => check_id === inputs.check_id && decision);
  return harm && (harm.clear || !hasJustFallen) ? harm.since : null;
}

function readCauses(
  { summaries }: TrackRecord,
  harmed: number | null,
  parts: PartHarm[],
): Partial<PerformanceEvidence> {
  const began = Math.min(harmed ?? Infinity, ...parts.map(({ since }) => since));
  const first = summaries.findIndex(({ check_id }) => check_id >= began);
  // The window of a change may be too mixed to show harm. Of harm that has no labels yet, summaries say nothing.
  const since = first < 0 ? [] : summaries.slice(Math.max(0, first - 1));
  const newest = summaries.at(-1);
  const flagged = newest?.parts?.find(({ metric, segment }) => metric === SHARE_FLAGGED && !segment);
  const isDecision = parts.some(({ metric, segment }) => !segment && (metric === "recall" || metric === "precision"));
  return {
    advice: newest?.advice,
    version_change: since.findLast(({ version_change }) => version_change)?.version_change,
    share_flagged: isDecision && flagged?.now && flagged.level ? [flagged.now.value, flagged.level.value] : undefined,
  };
}

export function onsetsOf({ record, estimates }: Facts): Onsets {
  const [harm, ledger] = record ? [assessHarm(record, estimates), assessLedger(record)] : [];
  return {
    saving: ledger?.is_due || harm ? (ledger?.saving?.since ?? null) : null,
    harm: harm?.since ?? null,
    is_break: 1 + (harm?.size ?? 0) >= WORSE,
  };
}

/** Null says that nothing is wrong. A topic is left out where the newest check brings no news of it. */
export function readSignals(facts: Facts): Partial<Record<Topic, Signal | null>> {
  if (facts.inputs.traffic) return { model: signalOf(facts.inputs.traffic) };
  const assessment = assess(facts);
  return { data: readData(facts), model: readModel(facts, assessment), versions: readVersions(facts, assessment) };
}

const NO_SIZE = { size: 0, least_size: 0 };

function readData({ inputs, is_alerted, held, record }: Facts): Signal | null | undefined {
  const { status, since, faults } = inputs;
  if (status === "broken") return { reason: "fault", action: "acknowledge", since, subjects: faults, ...NO_SIZE };
  const nothing = status === "insufficient_data" ? undefined : null;
  if (!held) return nothing;
  const shortfall = record && held.summary && shortfallIn(record, held.summary);
  const isHarmed = shortfall && shortfall.share > LEAST_HARM && shortfall.z > SURE;
  if (!isHarmed && status !== "drifted" && !is_alerted)
    return (shortfall?.share ?? 0) > LEAST_HARM ? undefined : nothing;
  const sizes = isHarmed ? { size: shortfall.share, least_size: shortfall.share * (1 - SURE / shortfall.z) } : NO_SIZE;
  const subjects = held.incident_ids.map((id) => `incident:${id}`);
  return { reason: "incident", action: "acknowledge", since, subjects, ...sizes };
}

function readModel(facts: Facts, { harm, ledger, succession, parts }: Assessment): Signal | null | undefined {
  // Of two classes, a lost one is a fall in recall or precision.
  const lost = parts.some(({ kind }) => kind === "decision") ? null : harm?.lost_class;
  const newest = facts.record?.summaries.at(-1);
  // An answer about some parts says nothing of windows in which no part could be judged yet.
  const seen = harm?.clear || ledger?.is_due ? newest : facts.record?.summaries.findLast(judgesParts);
  const through = seen?.check_id ?? 0;
  const about = {
    since: Math.min(
      harm?.since ?? Infinity,
      ledger?.saving?.since.check_id ?? Infinity,
      facts.inputs.check_id,
      ...parts.map(({ since }) => since),
    ),
    parts: {
      through,
      since: Object.fromEntries(parts.map(({ name, since }) => [name, since])),
      always_news: parts.flatMap(({ name, kind }) => (kind === "rule" ? name : [])),
    },
    subjects: lost && !harm?.clear ? [`class:${lost.name}`] : [],
    size: harm?.size ?? 0,
    least_size: harm?.clear ? harm.least_size : 0,
    most_size: harm?.most_size,
  };
  if (harm && succession?.worse) return { ...about, reason: "bad_promotion", action: "rollback" };
  if (ledger?.is_due) return { ...about, reason: "outdone", action: "retrain" };
  if (harm?.clear && harm.is_estimated) return { ...about, reason: "estimated_harm", action: "acknowledge" };
  // While a fresh model is gaining, another summary or two may show that a retrain can be offered in the same page.
  const mayWait = (ledger?.cost ?? 0) > 0 && !newest?.advice;
  // Short windows must agree before a ledger that has passed its price is due.
  const patience = ledger && ledger.cost > ledger.price ? LASTING : 2;
  const due = parts.find(({ kind, summaries }) => kind === "rule" || summaries >= patience || !mayWait);
  if (harm && (harm.clear || lost)) {
    const action = ledger?.lacks_standby ? "retrain" : "acknowledge";
    return { ...about, reason: "harm", action, is_quiet: !lost && !due && harm.share <= LEAST_HARM };
  }
  if (parts.length > 0) {
    return {
      ...about,
      reason: due?.kind === "rule" ? "broken_rule" : "part_harm",
      action: "acknowledge",
      is_quiet: !due,
    };
  }
  return readUnlabelled(facts);
}

/** A worse shadow harms nobody. A worse canary does, so it comes first. */
function readVersions(
  { retired = [], turned_down = [], contenders = [] }: Facts,
  { versions }: Assessment,
): Signal | null {
  const running = versions.filter(({ name }) => !retired.includes(name));
  const worse = running.filter(({ standing, is_shadow }) => standing === "worse" && !is_shadow);
  const better = running.filter(
    ({ standing, name }) => standing === "better" && ![...turned_down, ...contenders].includes(name),
  );
  // The question is about the first, and its answer covers the others, or each change of lead would page.
  const about = (chosen: VersionEvidence[], reason: Reason, action: Action): Signal | undefined =>
    chosen[0] && { reason, action, since: chosen[0].since, subjects: chosen.map(({ name }) => name), ...NO_SIZE };
  const stop = about(
    sort(worse, ({ gain }) => gain.high),
    "worse_canary",
    "stop_canary",
  );
  const promote = about(
    sort(better, ({ gain }) => -gain.low),
    "better_version",
    "promote",
  );
  return stop ? { ...stop, next: promote } : (promote ?? null);
}

/** Drift is no reason to page someone whose model is shown to be fine. */
function readUnlabelled({
  inputs,
  is_alerted,
  labels,
  estimates,
  held,
  record,
  awaits_labels,
}: Facts): Signal | null | undefined {
  const { status, since, lasting, check_id } = inputs;
  const isUnlabelled = labels.state === "provisional" && !record?.summaries.length;
  // A window that shows nothing of the inputs is no sign that their drift has ended.
  const isMute = status === "broken" || status === "insufficient_data";
  if (isMute && isUnlabelled) return undefined;
  const estimate = estimates.find((each) => each.check_id === check_id);
  // An estimate that is near its limit comes and goes. It stands until its labels come, or else for a few windows.
  const isFeared = estimates.slice(record?.summaries.length ? 0 : -LASTING).some(({ decision }) => decision);
  const isShown = estimate?.decision || estimate?.vanished_class;
  if (isFeared && !isShown && labels.state === "provisional") return undefined;
  // A rare class can be flagged a third as often with no column drifting.
  if (labels.state !== "provisional" || held || !(status === "drifted" || is_alerted || estimate?.decision))
    return null;
  const about = { since, action: "acknowledge", ...NO_SIZE } as const;
  if (!estimate) {
    // A new champion's labels are on their way, unless the drift outlasts that hope.
    if (awaits_labels && !lasting && !is_alerted) return null;
    return { ...about, reason: "unjudged_drift", subjects: [], ...(lasting && { action: "accept_baseline" }) };
  }
  const { vanished_class, decision } = estimate;
  if (!decision && vanished_class === null) return null;
  const subjects = vanished_class === null ? [] : [`class:${vanished_class}`];
  const parts = { since: decision ? { [decision.metric]: since } : {}, through: check_id };
  return { ...about, reason: "estimated_harm", subjects, parts };
}
