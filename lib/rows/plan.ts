import type { ColumnType } from "@/lib/core/checks/report";
import type { Metric } from "@/lib/core/metrics/performance";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import type { Target } from "@/lib/core/target";
import type { Champion, Window } from "@/lib/core/triage/history";

/** The files of a reference or a window. */
export interface PlannedRows {
  paths: string[];
  /** One row in this many is read. */
  stride: number;
}

export interface PlannedWindow extends PlannedRows, Pick<Window, "id" | "faulty" | "began_at"> {
  /** Whether its labels may be used; and whether no more are waited for, so that `missing_label` fills the gaps. */
  has_labels: boolean;
  is_final: boolean;
}

/** Which versions scored a window's rows, by their logged names. */
export interface Sides {
  live: string | null;
  /** Those that scored rows at the same time as the live one: the same rows, or others. Largest first. */
  shadows: string[];
  canaries: string[];
  /** All whose output is not the live version's. */
  others: string[];
  /** Whether an id alone tells which of the live version's rows a shadow's goes with. */
  is_id_unique: boolean;
}

/** Which stored rows to read, and what their columns mean. It is plain data, so that it can cross to a thread. */
export interface RowsPlan {
  task: Target["task"];
  roles: ColumnRoles;
  /** Every column that has no role and is not ignored. */
  features: { name: string; type: ColumnType }[];
  reference: PlannedRows;
  windows: PlannedWindow[];
  /** Oldest first, so that a correction wins. */
  label_paths: string[];
  /** Labels that were stored before they were filed with their rows go by id alone. */
  labels_lack_times?: boolean;
  missing_label: string | null;
  /** What rows' own deadlines are compared with. */
  now: string;
  /** Values of the version column that stand for the version being judged, likeliest first, and for other registered ones. */
  own_versions?: string[];
  other_versions?: string[];
  /** Of the reference and then each window, once they have been found. */
  sides?: Sides[];
  /** Keeps a shadow's row in a sample together with the champion's. */
  samples_by_id?: boolean;
  /** The score from which a row with no logged class counts as flagged. */
  threshold?: number;
}

export interface HistoryPlan extends RowsPlan {
  target: Target;
  metric: Metric;
  period: number;
  champion: Pick<Champion, "origin" | "expected" | "training_rows"> & {
    /** The built-in learner's model file. Null when the predictions are logged. */
    artifact: string | null;
    trained_through_check: number | null;
    serving_after_check: number | null;
    /** The next check, and how many rows from there on were still its predecessor's. */
    first_served_check: number | null;
    inherited_rows: number;
  };
}
