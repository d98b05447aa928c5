// Other versions that score rows beside the champion: a shadow on the same rows, or a canary on rows of its own.
import { sum } from "d3-array";
import { takeValues } from "@/lib/core/frame";
import { type Guard, overallGuards, segmentGuards } from "@/lib/core/gate/guards";
import { describeLosses, judgeChallenger } from "@/lib/core/gate/judge";
import { leastGainOf, type SegmentRows, type Tolerances } from "@/lib/core/gate/settings";
import { lossOf } from "@/lib/core/metrics/catalogue";
import type { Comparison } from "@/lib/core/metrics/compare";
import { around, errorOf, T_QUANTILE } from "@/lib/core/metrics/jackknife";
import { LEAST_LABELS } from "@/lib/core/metrics/labels";
import type { Metric } from "@/lib/core/metrics/performance";
import { type ScoredRows, takePredictions } from "@/lib/core/metrics/rows";
import { scorecard } from "@/lib/core/metrics/scorecard";
import type { Target } from "@/lib/core/target";
import type { TrackRecord } from "./assess";
import type { VersionEvidence } from "./evidence";
import { countedWeight, isBeyond, keepLedger, meanOf, sinceChange, sureOf } from "./ledger";
import { measureSmall } from "./parts";
import { LASTING, LEAST_HARM } from "./rules";
import { shareOfLoss } from "./shortfall";

type Judged = Omit<ScoredRows, "features">;

/** Rows that all have a label and a prediction. A shadow's are the champion's, in the same order. */
export interface SideBySide {
  name: string;
  is_shadow: boolean;
  champion: Judged;
  other: Judged;
  /** Among the champion's rows, which for a canary are followed by its own. */
  segments: SegmentRows[];
}

/** What a summary keeps of another version. */
export interface Compared {
  name: string;
  is_shadow: boolean;
  rows: number;
  champion: number;
  value: number;
  /** How much lower its loss was than the champion's, and the standard error of that. */
  gain: number;
  error: number;
  /** What it gives up, by the gate's guards. */
  losses: string[];
}

export function compareVersion(
  metric: Metric,
  target: Target,
  sides: SideBySide,
  tolerances: Tolerances = {},
): Compared | null {
  const { name, is_shadow, champion, other, segments } = sides;
  const apart = compareApart(metric, target, champion, other);
  if (!apart) return null;
  const contest = {
    metric,
    target,
    labels: other.labels,
    champion: champion.predictions,
    challenger: other.predictions,
  };
  const paired = is_shadow ? judgeChallenger({ ...contest, tolerances, segments }) : null;
  return {
    name,
    is_shadow,
    rows: other.labels.length,
    champion: apart.champion,
    value: apart.challenger,
    gain: apart.gain.value,
    error: errorOf(paired?.gain ?? apart.gain),
    losses: describeLosses(paired?.guards ?? guardCanary(metric, target, sides, tolerances)),
  };
}

/** Two models, each on rows of its own. */
function compareApart(metric: Metric, target: Target, champion: Judged, other: Judged): Comparison | null {
  const [ours, theirs] = [champion, other].map((rows) => measureSmall(metric, target, rows.labels, rows.predictions));
  if (!ours || !theirs) return null;
  const gain = lossOf(metric, ours.value) - lossOf(metric, theirs.value);
  const margin = T_QUANTILE * Math.hypot(errorOf(ours), errorOf(theirs));
  return { champion: ours.value, challenger: theirs.value, gain: around(gain, margin, [-Infinity, Infinity]) };
}

function guardCanary(
  metric: Metric,
  target: Target,
  { champion, other, segments }: SideBySide,
  tolerances: Tolerances,
): Guard[] {
  const [old, fresh] = [champion, other].map(({ labels, predictions }) => scorecard(target, labels, predictions));
  const within = ({ labels, predictions }: Judged, rows: ArrayLike<number>, first: number): Judged => {
    const own = Array.from(rows, (row) => row - first).filter((row) => row >= 0 && row < labels.length);
    return { labels: takeValues(labels, own), predictions: takePredictions(predictions, own) };
  };
  const compare = (rows: ArrayLike<number>): Comparison | null => {
    const [ours, theirs] = [within(champion, rows, 0), within(other, rows, champion.labels.length)];
    const isEnough = Math.min(ours.labels.length, theirs.labels.length) >= LEAST_LABELS;
    return isEnough ? compareApart(metric, target, ours, theirs) : null;
  };
  return [
    ...overallGuards(metric, target, { champion: old, challenger: fresh }, tolerances),
    ...segmentGuards(metric, segments, compare, tolerances),
  ];
}

/** The versions that still score rows beside the champion. A shadow may miss a window or two. */
export function assessVersions({ metric, expected, summaries, price, gate }: TrackRecord): VersionEvidence[] {
  const level = expected.metrics[metric] ?? { value: 0 };
  const recent = summaries.filter(({ is_selective }) => !is_selective).slice(-LASTING);
  const running = recent.flatMap(({ others = [] }, index) =>
    others.filter(({ is_shadow }) => is_shadow || index === recent.length - 1),
  );
  const names = new Set(running.map(({ name }) => name));
  const sure = sureOf(2 * (names.size + 1));
  return Array.from(names, (name) => {
    const entries = summaries.flatMap((summary) => {
      const compared = summary.others?.find((each) => each.name === name);
      if (!compared) return [];
      const [value, error] = [compared.gain, compared.error].map((each) =>
        shareOfLoss(metric, each, summary.metric ?? level),
      );
      return { value, error, weight: countedWeight(summary.weight), compared, summary };
    });
    const keep = (sign: number, allowance: number): typeof entries => {
      const signed = entries.map((entry) => ({ ...entry, value: sign * entry.value }));
      const account = keepLedger(signed, allowance, (each) => isBeyond(price, each, 0, sure));
      return account.is_due ? sinceChange(account.entries) : [];
    };
    const [better, worse] = [keep(1, leastGainOf(metric, gate?.tolerances)), keep(-1, LEAST_HARM)];
    const telling = [worse, better, entries].find(({ length }) => length > 0) ?? entries;
    const mean = (of: "champion" | "value" | "gain"): { value: number; error: number } =>
      meanOf(telling.map(({ compared, weight }) => ({ value: compared[of], error: compared.error, weight })));
    const { compared } = entries[entries.length - 1];
    return {
      name,
      metric,
      is_shadow: compared.is_shadow,
      standing: worse.length > 0 ? "worse" : better.length > 0 ? "better" : "unclear",
      since: telling[0].summary.from_check_id,
      rows: sum(telling, (entry) => entry.compared.rows),
      champion: mean("champion").value,
      value: mean("value").value,
      gain: around(mean("gain").value, T_QUANTILE * mean("gain").error, [-Infinity, Infinity]),
      losses: compared.losses,
    };
  });
}
