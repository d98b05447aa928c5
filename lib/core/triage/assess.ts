// Reads a champion's stored summaries: is it harmed, and what would a fresh model or the last one have saved?
import { mean, sum } from "d3-array";
import { type GateSettings, leastGainOf } from "@/lib/core/gate/settings";
import { lossOf, valueWithLoss } from "@/lib/core/metrics/catalogue";
import { around, errorOf, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import type { Estimate, Metric, Performance } from "@/lib/core/metrics/performance";
import type { UserRule } from "@/lib/core/models/user-rules";
import { rateTest } from "@/lib/core/statistics/homogeneity";
import { normalTail } from "@/lib/core/statistics/tails";
import type { EstimateEvidence, Harm, LedgerEvidence, LostClass, Shortfall, Succession } from "./evidence";
import {
  type Account,
  countedWeight,
  type Entry,
  isBeyond,
  keepLedger,
  meanOf,
  scatterOf,
  sinceChange,
} from "./ledger";
import { HARM_PRICES, LASTING, LEAST_HARM, REMNANT, SHORT, SURE } from "./rules";
import { safeRatio, shareOfLoss, shortfallOf } from "./shortfall";
import type { Summary } from "./summary";

/** All that is stored about one champion. */
export interface TrackRecord {
  metric: Metric;
  expected: Performance;
  /** Oldest first, and none that an incident holds. */
  summaries: Summary[];
  /** Savings up to this check were spent on a challenger. */
  ledger_after: number | null;
  price: number;
  gate?: GateSettings;
  rules?: UserRule[];
  /** The columns of the roles `segments` and `weight`. */
  segments?: string[];
  weight?: string;
}

type Dated = Entry & { summary: Summary };

function levelOf({ expected, metric }: TrackRecord): Estimate {
  return expected.metrics[metric] ?? { value: 0, low: 0, high: 0 };
}

/** How far one summary falls short of the expected level, comparing like with like. */
export function shortfallIn(record: TrackRecord, summary: Summary, level = levelOf(record)): Shortfall | null {
  const { metric, precision, labelled, rows } = summary;
  if (precision) {
    const usual = record.expected.classes.find(({ name }) => name === precision.name);
    if (typeof usual?.precision !== "number") return null;
    const margin = T_QUANTILE * Math.sqrt((usual.precision * (1 - usual.precision)) / Math.max(1, usual.rows));
    const expected = around(usual.precision, margin, [0, 1]);
    return { ...shortfallOf("accuracy", precision, expected, labelled), of_class: precision.name };
  }
  if (!metric) return null;
  const shortfall = shortfallOf(record.metric, metric, level, labelled);
  if (!summary.is_selective) return shortfall;
  // Whatever the unseen rows hold, the loss on all is at least that on the labelled ones, spread over all.
  const least = (lossOf(record.metric, metric.value) * labelled) / rows - lossOf(record.metric, level.value);
  const share = shareOfLoss(record.metric, least, level);
  return { ...shortfall, share, z: safeRatio(shortfall.z * share, shortfall.share) };
}

/** `estimates` are of newer windows that have no labels yet. They count only where they show harm. */
export function assessHarm(
  record: TrackRecord,
  estimates: (EstimateEvidence & { weight: number })[] = [],
): Harm | null {
  const level = levelOf(record);
  const shared = shareOfLoss(record.metric, errorOf(level), level);
  const price = HARM_PRICES * record.price;
  const measured = harmEntries(record);
  const keep = (entries: typeof measured): Account<(typeof measured)[number]> =>
    keepLedger(entries, LEAST_HARM, (account) => isBeyond(price, account, shared));
  const feared = estimates.filter(({ harmed }) => harmed).map((each) => harmEntry(each, each.weight, each.check_id));
  const shown = keep(measured);
  const account = shown.is_due ? shown : keep([...measured, ...feared]);
  const lost = findLostClass(record);
  const entries = account.entries.length > 0 ? account.entries : measured.slice(lost ? -1 : measured.length);
  if (entries.length === 0) return null;

  const [usual, latest] = [meanOf(entries), entries[entries.length - 1]];
  return {
    ...latest.shortfall,
    since: Math.min(entries[0].from, lost?.since ?? Number.POSITIVE_INFINITY),
    cost: account.total,
    price,
    clear: account.is_due,
    is_estimated: account !== shown && feared.length > 0,
    size: Math.max(0, usual.value, latest.value),
    least_size: Math.max(0, latest.value - SURE * latest.error),
    most_size: Math.max(LEAST_HARM, latest.value + SURE * latest.error),
    lost_class: lost,
  };
}

/** A lasting fault costs what it cost at first, and has its own page. Only harm beyond that is the model's. */
function harmEntries(record: TrackRecord): ReturnType<typeof harmEntry>[] {
  let eased: { faulty: string; share: number } | undefined;
  return record.summaries.flatMap((summary) => {
    const shortfall = shortfallIn(record, summary);
    if (!shortfall) return [];
    const faulty = JSON.stringify(summary.faulty);
    if (eased?.faulty !== faulty)
      eased = { faulty, share: summary.faulty.length > 0 ? Math.max(0, shortfall.share) : 0 };
    const entry = harmEntry(shortfall, summary.weight, summary.from_check_id);
    // The least harm that selective labels prove is no sign of health.
    if (summary.is_selective && !summary.precision && shortfall.share <= 0) return [];
    return { ...entry, value: (1 + entry.value) / (1 + eased.share) - 1, error: entry.error / (1 + eased.share) };
  });
}

function harmEntry(shortfall: Shortfall, weight: number, from: number): Entry & { shortfall: Shortfall; from: number } {
  const { share, z } = shortfall;
  return { value: share, error: Math.abs(safeRatio(share, z)), weight: countedWeight(weight), shortfall, from };
}

/** A class that the champion has all but stopped finding. A small one can go without moving any overall metric. */
function findLostClass({ expected, summaries }: TrackRecord): LostClass | null {
  for (const { name, rows, recall } of expected.classes) {
    if (!recall) continue;
    const entries = summaries.flatMap(({ classes, from_check_id, faulty }) => {
      const seen = classes.find((each) => each.name === name);
      if (!seen?.rows || faulty.length > 0) return [];
      const error = Math.sqrt((REMNANT * (1 - REMNANT * recall)) / (recall * seen.rows));
      return { ...seen, from_check_id, value: 1 - seen.hits / seen.rows / recall, error, weight: seen.rows };
    });
    const rateIn = (some: typeof entries): [number, number] => [sum(some, (e) => e.hits), sum(some, (e) => e.rows)];
    const usual: [number, number] = [Math.round(recall * rows), rows];
    const account = keepLedger(entries, 1 - REMNANT, (each) => hasCollapsed(usual, rateIn(each.entries)));
    if (!account.is_due) continue;
    const [hits, seen] = rateIn(account.entries);
    return { name, rows: seen, recall: hits / seen, bar_recall: recall, since: account.entries[0].from_check_id };
  }
  return null;
}

/** Whether a rate has fallen to a remnant, beyond chance. Each class is another look, so the chance is squared. */
export function hasCollapsed(before: [hits: number, rows: number], now: [hits: number, rows: number]): boolean {
  const isRemnant = before[0] > 0 && now[0] / now[1] <= (REMNANT * before[0]) / before[1];
  return isRemnant && rateTest(before, now) < (2 * normalTail(SURE)) ** 2;
}

/** What a fresh model would have saved. */
export function assessLedger(record: TrackRecord): LedgerEvidence {
  const { metric, price, summaries, ledger_after } = record;
  const level = levelOf(record);
  // A saving that the gate would refuse is none.
  const allowance = leastGainOf(metric, record.gate?.tolerances);
  const entries = sinceDeployed(summaries)
    .filter(({ check_id }) => ledger_after === null || check_id > ledger_after)
    .flatMap((summary) =>
      summary.savings.map(({ value, error }, step, { length }) => ({
        value: shareOfLoss(metric, value, summary.metric ?? level),
        error: shareOfLoss(metric, error, summary.metric ?? level),
        weight: summary.weight / length,
        gain: { value, error },
        summary,
        offset: step / length,
      })),
    );
  // Clear harm pages anyway, and should offer its remedy in the same page.
  const isHarmed = assessHarm(record)?.clear;
  const ledger = keepLedger(entries, allowance, (account) =>
    isBeyond(price, account, isHarmed ? 0 : wanderOf(account.entries)),
  );
  const totals = new Map(entries.map(({ summary }, index) => [summary.check_id, ledger.totals[index]]));
  const history = Array.from(totals, ([id, cost]) => ({ id, cost }));
  const common = { metric, price, cost: ledger.total, is_due: ledger.is_due, history };
  const lacks_standby = summaries.findLast((each) => each.lacks_standby !== undefined)?.lacks_standby ?? false;
  if (ledger.entries.length === 0) return { ...common, lacks_standby, saving: null };

  // An account may idle near zero before a change. Those rows would only dilute the figures, and the gate's holdout.
  const telling = sinceChange(ledger.entries);
  const [first] = telling;
  const gain = meanOf(telling.map((entry) => ({ ...entry.gain, weight: entry.weight })));
  const share = meanOf(telling);
  const saving = {
    since: { check_id: first.summary.from_check_id, offset: first.offset },
    rows: Math.round(sum(telling, ({ summary }) => summary.rows / summary.savings.length)),
    gain: around(gain.value, T_QUANTILE * gain.error, [-Infinity, Infinity]),
    share: safeRatio(gain.value, meanLoss(metric, telling)),
    z: safeRatio(share.value - allowance, share.error),
  };
  return { ...common, lacks_standby, saving };
}

/** On one odd day, a standby that has seen its morning wins surely. So short summaries must also agree with each other. */
function wanderOf(entries: Dated[]): number {
  const summaries = Array.from(Map.groupBy(entries, ({ summary }) => summary).values(), meanOf);
  if (summaries[summaries.length - 1].weight >= SHORT) return 0;
  return summaries.length < LASTING ? Number.POSITIVE_INFINITY : scatterOf(summaries);
}

/** What a fresh model saved on one version says nothing of the next. A name that changes all the time marks no new one. */
function sinceDeployed(summaries: Summary[]): Summary[] {
  const isChange = ({ version_change }: Summary): boolean => version_change !== undefined;
  const first = summaries.findLastIndex(
    (summary, index) => isChange(summary) && !summaries.slice(Math.max(0, index - LASTING), index).some(isChange),
  );
  return summaries.slice(Math.max(0, first));
}

function meanLoss(metric: Metric, entries: Dated[]): number {
  return meanOf(entries.map((entry) => ({ ...entry, value: lossOf(metric, entry.summary.metric?.value ?? 0) }))).value;
}

/** What the last champion would have saved, going by the summaries made soon after the promotion. */
export function assessPredecessor(record: TrackRecord, same_rows: boolean): Succession | null {
  const { metric, price, summaries } = record;
  const level = levelOf(record);
  const entries = summaries.flatMap((summary) => {
    if (!summary.predecessor || !summary.metric) return [];
    const [value, error] = [summary.predecessor.value, summary.predecessor.error].map((each) =>
      shareOfLoss(metric, each, level),
    );
    return { value, error, weight: summary.weight, summary };
  });
  const latest = summaries.at(-1);
  if (!latest?.predecessor || !latest.metric) return null;
  const { is_due } = keepLedger(entries, LEAST_HARM, (account) => isBeyond(price, account));
  const standby = mean(latest.savings, ({ value }) => value) ?? 0;
  // A rollback is cheaper than a retrain, so it is proposed unless a fresh model would surely do better.
  const isOutdone = standby - latest.predecessor.value > SURE * latest.predecessor.error;
  const champion = latest.metric.value;
  const predecessor = valueWithLoss(metric, lossOf(metric, champion) - latest.predecessor.value, champion);
  return { metric, champion, predecessor, same_rows, worse: is_due && !isOutdone };
}
