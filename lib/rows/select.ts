import { type ColumnRoles, nonFeatures } from "@/lib/core/models/column-roles";
import { quoteName, quoteText } from "@/lib/platform/sql";
import { parquetScan } from "@/lib/platform/tables/duckdb";
import { RECEIPT_COLUMN } from "@/lib/platform/tables/plan";
import type { RowsPlan } from "./plan";

// Columns of our own, named so that no user's column is likely to meet them.
/** 0 for the reference, and then each window's place in the plan, from 1. */
export const PART = '"driftpen:part"';
export const LABEL = '"driftpen:label"';
/** Grows with the time at which a row's first late label came. */
export const ARRIVAL = '"driftpen:arrival"';
export const FILE = '"driftpen:file"';
export const ROW = '"driftpen:row"';
export const RECEIPT = quoteName(RECEIPT_COLUMN);
const ID = '"driftpen:id"';
const TIME = '"driftpen:time"';
const LATE = '"driftpen:late"';
const KNOWN = '"driftpen:known"';

export function asNumber(name: string): string {
  return `TRY_CAST(${quoteName(name)} AS DOUBLE)`;
}

export function asText(name: string): string {
  return `CAST(${quoteName(name)} AS VARCHAR)`;
}

/** A data frame with a gap in its ids writes 17 as 17.0. */
export function asId(name: string): string {
  return `regexp_replace(${asText(name)}, '^(\\d+)\\.0+$', '\\1')`;
}

const NO_TIME = "'-infinity'::TIMESTAMP";

/** The time in a row's name. All rows that lack one have the same. */
export function rowTime({ time }: ColumnRoles): string {
  return time ? `coalesce(TRY_CAST(${quoteName(time)} AS TIMESTAMP), ${NO_TIME})` : NO_TIME;
}

/** What names a row, as one value. */
export function rowName(roles: ColumnRoles): string {
  const [id, version] = [roles.id, roles.version].map((name) => (name ? asId(name) : "''"));
  return `{ id: ${id}, time: ${rowTime(roles)}, version: ${version} }`;
}

/** The `rowTime` of the row that a label is for. NULL while that is not known. */
export function labelTime({ time }: ColumnRoles): string {
  return time ? `TRY_CAST(${quoteName(time)} AS TIMESTAMP)` : NO_TIME;
}

/** The rows of these files, with `FILE` and `ROW`. A named column that no file has is all NULL. */
export function storedRows(paths: string[], names: (string | undefined)[]): string {
  const blanks = [FILE, ROW, ...new Set(names.flatMap((name) => (name ? quoteName(name) : [])))].map(
    (name) => `NULL AS ${name}`,
  );
  return `(SELECT *, file_index::BIGINT AS ${FILE}, file_row_number AS ${ROW} FROM ${parquetScan(paths)}
           UNION ALL BY NAME SELECT ${blanks} WHERE false)`;
}

/** A stored file, and the upload that its rows came in unless they name their own. */
export interface TracedFile {
  path: string;
  receipt: number | null;
}

/** As `storedRows`, with each row's `RECEIPT`. That is 0 where it is not known. */
export function tracedRows(files: TracedFile[], names: (string | undefined)[] = []): string {
  const rows = storedRows(
    files.map(({ path }) => path),
    [RECEIPT_COLUMN, ...names],
  );
  const ofFile = byFile(files.map(({ receipt }) => receipt ?? 0));
  return `(SELECT * REPLACE (coalesce(${RECEIPT}, ${ofFile})::BIGINT AS ${RECEIPT}) FROM ${rows})`;
}

/** For each row of `storedRows`, the value that stands at its file's place in this list. */
export function byFile(values: number[]): string {
  return `[${values}][${FILE} + 1]`;
}

/**
 * Selects from a plan's rows, oldest first. Besides their own columns there are `PART`, and `LABEL`, which is the
 * latest label that has arrived, or NULL if the row's window may not be used.
 */
export function selectRows(plan: RowsPlan, columns: string[]): string {
  const { id, time, segments } = plan.roles;
  const names = [...plan.features.map(({ name }) => name), ...nonFeatures({ ...plan.roles, ignore: segments })];
  const files = [plan.reference, ...plan.windows].flatMap(({ paths, stride }, part) =>
    paths.map((path) => ({ path, part, stride })),
  );
  const rows = storedRows(
    files.map(({ path }) => path),
    names,
  );
  // By a hash, since every nth row could fall in step with a cycle.
  const sample = files.some(({ stride }) => stride > 1)
    ? `hash(${plan.samples_by_id && id ? asId(id) : ROW}) % ${byFile(files.map(({ stride }) => stride))} = 0`
    : "true";

  return `WITH planned AS (SELECT *, ${byFile(files.map(({ part }) => part))} AS ${PART} FROM ${rows}
      WHERE ${sample} AND NOT ${isScoredBy(plan, "shadows")}),
    joined AS (${withKnownLabels(plan)}),
    labelled AS (SELECT *, ${usableLabel(plan)} AS ${LABEL} FROM joined)
    SELECT ${columns} FROM labelled ORDER BY ${[PART, ...(time ? [quoteName(time)] : []), FILE, ROW]}`;
}

/** Whether a row is of one of these versions. A shadow's row repeats another, so `selectRows` leaves it out. */
export function isScoredBy({ roles: { version }, sides = [] }: RowsPlan, kind: "shadows" | "others"): string {
  const tests = sides.flatMap((side, part) =>
    version && side[kind].length > 0
      ? `(${PART} = ${part} AND ${asId(version)} IN (${side[kind].map(quoteText)}))`
      : [],
  );
  return tests.length > 0 ? `coalesce(${tests.join(" OR ")}, false)` : "false";
}

function withKnownLabels({ roles, label_paths, labels_lack_times }: RowsPlan): string {
  const { label, id } = roles;
  if (!label) return `SELECT *, NULL::VARCHAR AS ${KNOWN} FROM planned`;
  const inline = asText(label);
  if (!id || label_paths.length === 0) return `SELECT *, ${inline} AS ${KNOWN} FROM planned`;
  const timed = labels_lack_times ? {} : roles;
  const latest = `SELECT ${asId(id)} AS ${ID}, ${labelTime(timed)} AS ${TIME}, arg_max(${inline}, (${FILE} << 40) + ${ROW}) AS ${LATE},
                    min((${FILE} << 40) + coalesce(${RECEIPT}, 0)) AS ${ARRIVAL}
                  FROM ${storedRows(label_paths, [id, label, roles.time, RECEIPT_COLUMN])} GROUP BY ALL`;
  // A reference's ids may count from the same start as the batches' do, so it takes no late label.
  return `SELECT planned.*, coalesce(${LATE}, ${inline}) AS ${KNOWN}, ${ARRIVAL}
          FROM planned LEFT JOIN (${latest}) ON ${ID} = CASE WHEN ${PART} > 0 THEN ${asId(id)} END AND ${TIME} = ${rowTime(timed)}`;
}

function usableLabel({ task, roles, windows, missing_label, now }: RowsPlan): string {
  const partsWhere = (flag: "has_labels" | "is_final"): number[] => [
    0,
    ...windows.flatMap((window, index) => (window[flag] ? index + 1 : [])),
  ];
  const isPast = roles.label_due
    ? `TRY_CAST(${quoteName(roles.label_due)} AS TIMESTAMP) <= ${quoteText(now)}`
    : "false";
  // A window with no label at all has not had its labels sent, however old it is.
  const isDue = `(${PART} IN (${partsWhere("is_final")}) OR ${isPast}) AND count(${KNOWN}) OVER (PARTITION BY ${PART}) > 0`;
  const filled =
    missing_label === null ? KNOWN : `coalesce(${KNOWN}, CASE WHEN ${isDue} THEN ${quoteText(missing_label)} END)`;
  const usable = partsWhere("has_labels");
  if (task === "classification") return `CASE WHEN ${PART} IN (${usable}) THEN ${filled} END`;
  const number = `TRY_CAST(${filled} AS DOUBLE)`;
  return `CASE WHEN ${PART} IN (${usable}) AND isfinite(${number}) THEN ${number} END`;
}
