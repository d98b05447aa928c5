// What the agent's tools return. Each is small plain JSON, which is stored with the run and drawn on its page.

import type { CheckReport, ColumnReport } from "@/lib/core/checks/report";
import type { Action, Concern, Topic } from "@/lib/core/investigations/proposal";
import type { ApprovalStatus } from "@/lib/core/investigations/run";
import type { EstimatedPerformance } from "@/lib/core/metrics/estimate";
import type { Estimate, Metric } from "@/lib/core/metrics/performance";
import type { BadSegment } from "@/lib/core/metrics/segment";
import type { RuleMetric, Segment } from "@/lib/core/models/user-rules";
import type { TrafficEvidence } from "@/lib/core/traffic/signal";
import type { Problem } from "./problem";
import type { Summary } from "./summary";
import type { LabelTrust } from "./trust";

export interface FeatureStats extends Pick<CheckReport, "status" | "rows" | "findings" | "multivariate"> {
  check_id: number;
  /** The first of the unbroken run of checks that have had this status. */
  since: number;
  /** That run has gone on so long that it may be how the data now is. */
  lasting: boolean;
  /** Each fault's kind and column. */
  faults: string[];
  /** No input drifted, but the label did. */
  only_label_moved: boolean;
  columns_checked: number;
  columns_drifted: number;
  /** The columns that drifted most, by PSI. */
  drifted: Pick<ColumnReport, "name" | "type" | "psi" | "ks" | "p_value" | "bins">[];
  /** The name that its rows bear, where that is not the champion's. */
  other_version?: string;
  traffic?: TrafficEvidence;
}

/** How far some rows fall short of the expected level. */
export interface Shortfall {
  rows: number;
  now: Estimate;
  expected: number;
  /** The loss beyond what was expected, as a share of it. Negative when the model does better. */
  share: number;
  /** The same loss in standard errors. */
  z: number;
  /** Where only one predicted class has labels, the figures are its precision. */
  of_class?: string;
}

export interface LostClass {
  name: string;
  rows: number;
  recall: number;
  /** The expected recall. */
  bar_recall: number;
  since: number;
}

/** The champion has been doing worse than expected. The shortfall is that of its newest rows. */
export interface Harm extends Shortfall {
  /** The check at which it began. */
  since: number;
  /** The loss beyond what was expected, added up, in periods of the expected loss; and where it becomes clear. */
  cost: number;
  price: number;
  clear: boolean;
  /** It rests on windows that have no labels yet. */
  is_estimated: boolean;
  /** As a share of the expected loss: what it is, and the least and the most that it can be now. */
  size: number;
  least_size: number;
  most_size: number;
  lost_class: LostClass | null;
}

/** A part of the champion's performance that is clearly harmed. A `scanned` segment is one that nobody declared. */
export interface PartHarm {
  kind: "rule" | "decision" | "segment" | "scanned";
  name: string;
  metric: RuleMetric;
  segment?: Segment;
  /** Since it began, over that many rows and summaries. */
  now: Estimate;
  rows: number;
  since: number;
  summaries: number;
  /** Its expected level, or a rule's limit. */
  expected: number;
  share: number;
}

/** Another version beside the champion, since the two began to differ or else since it came. */
export interface VersionEvidence {
  name: string;
  metric: Metric;
  is_shadow: boolean;
  standing: "better" | "worse" | "unclear";
  since: number;
  rows: number;
  champion: number;
  value: number;
  gain: Estimate;
  losses: string[];
}

export interface PerformanceEvidence extends Pick<Summary, "advice" | "version_change"> {
  metric: Metric;
  /** The expected level. */
  bar: Estimate | null;
  /** Of the newest summary. */
  recent: Shortfall | null;
  /** The labelled rows that `recent` rests on are unlike the others. */
  is_skewed?: boolean;
  harm: Harm | null;
  /** The newest window's labels. */
  labels: LabelTrust & { share: number };
  /** The newest summaries' metric, oldest first. */
  windows: { id: number; value: number | null }[];
  /** The worst of the harmed parts, and how many there are. */
  parts?: { worst: PartHarm[]; count: number };
  /** Now and as expected, where a classifier's decisions are harmed. */
  share_flagged?: [now: number, expected: number];
  weighted_by?: string;
  versions?: VersionEvidence[];
}

/** What waiting has cost: the loss that a standby, fitted afresh as labels came, would have saved. */
export interface LedgerEvidence {
  metric: Metric;
  /** In periods of the expected loss. */
  cost: number;
  price: number;
  is_due: boolean;
  lacks_standby: boolean;
  /** Since the ledger last stood at zero. Null while it does. */
  saving: {
    /** `offset` is the share of that summary's rows which came before. */
    since: { check_id: number; offset: number };
    rows: number;
    gain: Estimate;
    /** Of the champion's loss on the same rows. */
    share: number;
    /** How far it is beyond the least that counts, in standard errors. */
    z: number;
  } | null;
  /** The cost after each summary, oldest first. */
  history: { id: number; cost: number }[];
}

export type FallenDecision = Shortfall & { metric: "recall" | "precision" };

/** The newest window's performance as estimated with no labels. */
export interface EstimateEvidence extends Shortfall {
  check_id: number;
  metric: Metric;
  method: EstimatedPerformance["method"];
  harmed: boolean;
  /** A class that the model used to predict and has all but stopped predicting. */
  vanished_class: string | null;
  decision?: FallenDecision;
  /** The texts and embeddings that a model of the loss had to do without. */
  unlearned?: string[];
}

export interface Moment {
  /** A window's id, or null for a part of the reference. */
  window: number | null;
  time: string | null;
}

export interface Explanation {
  /** Drifted columns, by their share in the model's output. */
  drivers: { name: string; psi: number | null; importance: number }[];
  segment: BadSegment | null;
  onset: Moment | null;
  /** An earlier stretch whose drifted columns looked as they do now. */
  earlier_season: Moment | null;
}

/** A new champion beside the one that it replaced. */
export interface Succession {
  metric: Metric;
  champion: number;
  predecessor: number;
  /** A user's earlier model cannot be replayed, so it is measured on the last rows that it served. */
  same_rows: boolean;
  /** The champion is worse, by enough to matter and beyond chance. */
  worse: boolean;
}

/** An earlier investigation of the present champion. */
export interface EarlierRun {
  check_id: number | null;
  action: Action | null;
  concern: Concern | null;
  approval: ApprovalStatus | null;
  note: string | null;
}

/** Null is an answer: that kind of evidence cannot be had for this model. */
export interface Evidence {
  inputs: FeatureStats;
  performance: PerformanceEvidence | null;
  estimate: EstimateEvidence | null;
  /** Of ingestion only. */
  incidents: { id: number; description: string }[];
  problems: (Problem & { id: number; topic: Topic })[];
  ledger: (LedgerEvidence & { since_time: string | null; unlearned?: string[] }) | null;
  succession: Succession | null;
  explanation: Explanation | null;
}
