import type { Bin } from "@/lib/core/statistics/bins";
import type { Bounds } from "@/lib/core/statistics/ranks";
import type { TrafficReport } from "@/lib/core/traffic/report";

export const CHECK_STATUSES = ["stable", "drifted", "broken", "insufficient_data"] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

export const COLUMN_TYPES = ["numeric", "categorical", "time", "identifier", "text", "embedding"] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export type FindingKind =
  | "missing_column"
  | "new_column"
  | "null_spike"
  | "unit_change"
  | "stuck_value"
  | "sentinel_value"
  | "type_change"
  | "renamed_category"
  | "new_category"
  | "swapped_columns"
  | "duplicate_rows"
  | "non_finite"
  | "embedding_change";

export interface Finding {
  kind: FindingKind;
  severity: "broken" | "note";
  column: string | null;
  message: string;
  /** The other column of a swap, which has a finding of its own. */
  other?: string;
  /** Of the rows that it affects, for the kinds that come in degrees. */
  share?: number;
  /** A person has said that this fault is normal, which makes it a note. */
  overruled?: true;
}

export type Span = [least: number, most: number];

/** How far a column's figures went in past windows in which it was sound. The table as a whole has no `column`. */
export interface Usual {
  column: string | null;
  /** The shares of blank cells and of repeated rows. */
  missing?: Span;
  repeats?: Span;
  /** The longest run of one value. */
  run?: Span;
  /** The power of ten of the typical value. */
  level?: Span;
}

/** Where the current rows gather and the reference's are scarce. Rows count from 1, and only sampled ones are listed. */
export interface NewCluster {
  share: number;
  reference_share: number;
  words: string[];
  typical_rows: { row: number; text: string | null }[];
  rows: number[];
}

/** What a text or an embedding says. It holds users' words, so it must reach no channel, log or analyst. */
export interface ContentReport {
  p_value: number;
  sampled: { reference: number; current: number };
  /** Empty unless the content has drifted. */
  clusters: NewCluster[];
  map: { reference: [x: number, y: number][]; current: [x: number, y: number, cluster: number | null][] } | null;
}

/** A statistic is null wherever it is undefined. */
export interface ColumnReport {
  name: string;
  type: ColumnType;
  status: "stable" | "drifted" | "insufficient_data" | "skipped";
  /** Why it has that status, where the figures do not say. */
  reason: string | null;
  psi: number | null;
  jensen_shannon: number | null;
  ks: number | null;
  wasserstein: number | null;
  chi_square: number | null;
  p_value: number | null;
  /** For each statistic that is not exact, since a database summarised the column. */
  bounds?: Partial<Record<"psi" | "jensen_shannon" | "ks" | "wasserstein" | "chi_square" | "p_value", Bounds>>;
  null_rate: { reference: number | null; current: number | null };
  /** A few dozen at most, for drawing the two distributions. */
  bins: Bin[];
  /** Of a text or an embedding, whose other figures are of its lengths or norms. */
  content?: ContentReport;
}

export interface CheckReport {
  status: CheckStatus;
  rows: { reference: number; current: number };
  columns: ColumnReport[];
  findings: Finding[];
  /** How well a classifier tells the two sides apart. Null when it was not needed, or the rows are too few. */
  multivariate: { auc: number; p_value: number; drifted: boolean; columns: string[] } | null;
  /** The settings' `past` with this window taken in, to be the next check's. */
  usual?: Usual[];
  /** Where rows name their version: the one whose rows were checked, and the shadows and canaries that were left out. */
  versions?: { live: string; beside: string[] };
  /** Of a model of live traffic, in the place of columns. */
  traffic?: TrafficReport;
}

const STATUS_ORDER: ColumnReport["status"][] = ["drifted", "stable", "insufficient_data", "skipped"];

/** The broken columns first, then by status, then those that moved most. */
export function rankColumns({ columns, findings }: CheckReport): {
  ranked: ColumnReport[];
  broken: Set<string | null>;
} {
  const broken = new Set(findings.filter(({ severity }) => severity === "broken").map(({ column }) => column));
  const rank = ({ name, status }: ColumnReport): number => (broken.has(name) ? -1 : STATUS_ORDER.indexOf(status));
  return { broken, ranked: columns.toSorted((a, b) => rank(a) - rank(b) || (b.psi ?? 0) - (a.psi ?? 0)) };
}
