import { z } from "zod";
import { CALL_TYPES } from "@/lib/core/traffic/calls";
import { classKey, MOST_CLASSES } from "./classes";

export const LONGEST_COLUMN_NAME = 500;
export const MOST_COLUMNS = 2000;

export const ColumnName = z.string().trim().min(1).max(LONGEST_COLUMN_NAME);
export const ColumnNames = z.array(ColumnName).max(MOST_COLUMNS);

const ColumnOfClass = z.record(z.string().trim().min(1).max(200), ColumnName).refine((columns) => {
  const { length } = Object.keys(columns);
  return length >= 2 && length <= MOST_CLASSES && new Set(Object.keys(columns).map(classKey)).size === length;
}, `name each of 2 to ${MOST_CLASSES} classes once. The positive class's probability alone is columns.score`);

export const SINGLE_ROLES = ["label", "prediction", "score", "id", "time", "version", "label_due", "weight"] as const;
const MOST_SEGMENT_COLUMNS = 20;

/** What each of a model's columns is for. Every column that is not named here is a feature. */
export const ColumnRoles = z
  .strictObject({
    label: ColumnName.optional(),
    prediction: ColumnName.optional(),
    score: ColumnName.optional(),
    id: ColumnName.optional(),
    time: ColumnName.optional(),
    version: ColumnName.optional(),
    /** The time by which this row's label is final. */
    label_due: ColumnName.optional(),
    /** What the row is worth. Every metric is then weighted. */
    weight: ColumnName.optional(),
    /** Each class's column, or one column that holds a list in the order of the sorted classes. */
    probabilities: z.union([ColumnName, ColumnOfClass]).optional(),
    /** Columns whose values are each watched for harm. They stay features, unless they are ignored too. */
    segments: z.array(ColumnName).max(MOST_SEGMENT_COLUMNS).optional(),
    ignore: ColumnNames.optional(),
    categorical: ColumnNames.optional(),
  })
  .refine((roles) => {
    const names = [...SINGLE_ROLES.flatMap((role) => roles[role] ?? []), ...probabilityColumns(roles)];
    return new Set(names).size === names.length;
  }, "one column cannot have two roles");
export type ColumnRoles = z.output<typeof ColumnRoles>;

/** The one role that live traffic leaves open. A segment's value is told in pages, so a call's words cannot be one. */
export const CallRoles = z.strictObject({
  segments: z
    .array(
      ColumnName.refine(
        (name) => name === "model" || !Object.hasOwn(CALL_TYPES, name.toLowerCase()),
        "of a call's own columns, only `model` can hold segments",
      ),
    )
    .max(MOST_SEGMENT_COLUMNS)
    .refine((names) => new Set(names.map((name) => name.toLowerCase())).size === names.length, "names a column twice")
    .optional(),
});

export function callRolesOf({ segments }: ColumnRoles): z.output<typeof CallRoles> {
  return segments ? { segments } : {};
}

export function probabilityColumns({
  probabilities = {},
}: {
  probabilities?: string | Record<string, string>;
}): string[] {
  return typeof probabilities === "string" ? [probabilities] : Object.values(probabilities);
}

/** The columns that a model never takes as input. */
export function nonFeatures(roles: ColumnRoles): string[] {
  return [...SINGLE_ROLES.flatMap((role) => roles[role] ?? []), ...probabilityColumns(roles), ...(roles.ignore ?? [])];
}

/** Whether the rows carry the output of the user's own model. If not, the built-in learner plays the champion. */
export function logsPredictions(roles: ColumnRoles): boolean {
  return roles.prediction !== undefined || roles.score !== undefined || roles.probabilities !== undefined;
}

/** The columns that together name a row. A model with no id has none. */
export function namingColumns({ id, time, version }: ColumnRoles): string[] {
  return id === undefined ? [] : [id, time, version].filter((name) => name !== undefined);
}
