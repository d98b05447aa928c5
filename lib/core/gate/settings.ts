import { group, range } from "d3-array";
import { z } from "zod";
import { type CategoricalColumn, type Frame, takeRows } from "@/lib/core/frame";
import { higherIsBetter } from "@/lib/core/metrics/catalogue";
import type { Metric } from "@/lib/core/metrics/performance";

const Share = z.number().min(0).max(1);

/** How much a challenger must gain, and how much it may lose on each guard. */
export const Tolerances = z.strictObject({
  /** What the low end of the gain's interval must exceed, as a share of the champion's loss. */
  least_gain: Share.optional(),
  /** Of a metric that is better when higher, in its own units. */
  metric: Share.optional(),
  /** Of any other metric, as a share of the champion's. */
  error: z.number().min(0).max(100).optional(),
  class_recall: Share.optional(),
  /** The change, either way, in the share of rows flagged, as a share of the champion's. */
  flagged: z.number().min(0).max(100).optional(),
});
export type Tolerances = z.output<typeof Tolerances>;

/** As a share of the loss. Two fits of one learner on like rows differ by this much, and on enough rows that is significant. */
export function leastGainOf(metric: Metric, tolerances?: Tolerances): number {
  return tolerances?.least_gain ?? (higherIsBetter(metric) ? 0.01 : 0.02);
}

/** The rows whose `column` is one of `values`, or lies from `min` to `max`. */
const NamedSegment = z
  .strictObject({
    name: z.string().trim().min(1).max(200),
    column: z.string().trim().min(1).max(500),
    values: z
      .array(z.union([z.string().max(500), z.number(), z.boolean()]))
      .min(1)
      .max(1000)
      .optional(),
    min: z.number().optional(),
    max: z.number().optional(),
  })
  .refine(
    ({ values, min, max }) => (values === undefined) !== (min === undefined && max === undefined),
    "a segment needs either values, or a min or a max",
  )
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "a segment's min cannot be above its max");

export const GateSettings = z.strictObject({
  tolerances: Tolerances.optional(),
  segments: z.array(NamedSegment).max(50).optional(),
});
export type GateSettings = z.output<typeof GateSettings>;

export interface SegmentRows {
  name: string;
  /** Ascending indexes into the holdout. */
  rows: ArrayLike<number>;
  /** It is one of all the values of a column in `columns.segments`. */
  is_declared?: boolean;
}

/** The segments that guard a promotion, among some of a model's rows: those that the gate names, and the declared ones. */
export function guardedSegments(
  { features, segments }: { features: Frame; segments: CategoricalColumn[] },
  rows: ArrayLike<number>,
  { segments: named = [] }: GateSettings = {},
): SegmentRows[] {
  const columns = [...features.columns, ...segments].filter(({ name }) => named.some(({ column }) => column === name));
  const declared = segments.flatMap(({ name, codes, levels }) =>
    [...group(range(rows.length), (index) => codes[rows[index]])]
      .filter(([code]) => code >= 0)
      .map(([code, indexes]) => ({ name: `${name} = ${levels[code]}`, rows: indexes, is_declared: true })),
  );
  return [...namedRows(takeRows({ ...features, columns }, rows), named), ...declared];
}

/** The holdout's rows in each named segment. One whose column is absent has none, and shows as not judged. */
function namedRows(holdout: Frame, segments: z.output<typeof NamedSegment>[]): SegmentRows[] {
  return segments.map(({ name, column: columnName, values, min = -Infinity, max = Infinity }) => {
    const column = holdout.columns.find((candidate) => candidate.name === columnName);
    if (!column) return { name, rows: [] };
    const wanted = new Set(values?.map((value) => String(column.kind === "numeric" ? Number(value) : value)));
    const matches = (cell: string | number): boolean =>
      values ? wanted.has(String(cell)) : Number(cell) >= min && Number(cell) <= max;
    const holds = (row: number): boolean =>
      column.kind === "numeric"
        ? !Number.isNaN(column.values[row]) && matches(column.values[row])
        : column.codes[row] >= 0 && matches(column.levels[column.codes[row]]);
    return { name, rows: Int32Array.from({ length: holdout.rows }, (_, row) => row).filter(holds) };
  });
}
