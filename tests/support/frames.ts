import { randomNormal } from "d3-random";
import type { Column, Frame } from "@/lib/core/frame";
import { seededRandom } from "@/lib/core/random";

type Cell = string | number | null;

/** A column of numbers is numeric, and null is a missing value. */
export function frameOf(cells: Record<string, Cell[]>): Frame {
  const columns = Object.entries(cells).map(([name, values]): Column => {
    if (!values.some((value) => typeof value === "string")) {
      return { kind: "numeric", name, values: Float64Array.from(values, (value) => (value ?? Number.NaN) as number) };
    }
    const levels = [...new Set(values.filter((value) => value !== null).map(String))];
    const codes = Int32Array.from(values, (value) => (value === null ? -1 : levels.indexOf(String(value))));
    return { kind: "categorical", name, levels, codes };
  });
  return { rows: Object.values(cells)[0].length, columns };
}

export function cellsOfFrame({ columns }: Frame): Record<string, Cell[]> {
  const cells = (column: Column) =>
    column.kind === "numeric"
      ? Array.from(column.values, (value) => (Number.isNaN(value) ? null : value))
      : Array.from(column.codes, (code) => column.levels[code] ?? null);
  return Object.fromEntries(columns.map((column) => [column.name, cells(column)]));
}

export function normals(rows: number, seed: number, mean = 0, spread = 1) {
  return Array.from({ length: rows }, randomNormal.source(seededRandom(seed))(mean, spread));
}

/** `copies(["a", 2], ["b", 1])` is a, a, b. */
export function copies(...parts: [Cell, number][]) {
  return parts.flatMap(([value, count]) => Array<Cell>(count).fill(value));
}
