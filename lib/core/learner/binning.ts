import { type Column, type Frame, takeValues } from "@/lib/core/frame";
import { spreadSample } from "@/lib/core/random";
import { sortedFinite } from "@/lib/core/statistics/sort";
import { distinctValues, thinned } from "@/lib/core/statistics/sorted";
import { type Binning, MISSING_BIN } from "./model";

const MOST_ROWS_FOR_EDGES = 25_000;

export function chooseBinning(column: Column, bins: number): Binning {
  const { name } = column;
  if (column.kind === "categorical") {
    const counts = new Int32Array(column.levels.length);
    for (const code of column.codes) if (code >= 0) counts[code]++;
    const seen = [...column.levels.keys()].filter((code) => counts[code] > 0);
    seen.sort((a, b) => counts[b] - counts[a] || (column.levels[a] < column.levels[b] ? -1 : 1));
    return { name, levels: seen.slice(0, MISSING_BIN).map((code) => column.levels[code]) };
  }
  const sorted = sortedFinite(takeValues(column.values, spreadSample(column.values.length, MOST_ROWS_FOR_EDGES)));
  const marks = distinctValues(sorted, bins) ?? [...new Set(thinned(sorted, bins))];
  return { name, edges: marks.slice(1).map((mark, i) => marks[i] / 2 + mark / 2) };
}

export function binCount(binning: Binning): number {
  return "edges" in binning ? binning.edges.length + 1 : binning.levels.length;
}

/** The frame as bins, row after row. A feature that the frame lacks is missing throughout. */
export function toBins(frame: Frame, features: Binning[]): Uint8Array {
  const width = features.length;
  const bins = new Uint8Array(frame.rows * width).fill(MISSING_BIN);
  const columns = new Map(frame.columns.map((column) => [column.name, column]));
  features.forEach((binning, feature) => {
    const column = columns.get(binning.name);
    if (column?.kind === "numeric" && "edges" in binning) {
      binNumbers(column.values, binning.edges, bins.subarray(feature), width);
    } else if (column?.kind === "categorical" && "levels" in binning) {
      const binOf = new Map(binning.levels.map((level, bin) => [level, bin]));
      const recoded = column.levels.map((level) => binOf.get(level) ?? MISSING_BIN);
      column.codes.forEach((code, row) => {
        if (code >= 0) bins[row * width + feature] = recoded[code];
      });
    }
  });
  return bins;
}

function binNumbers(values: Float64Array, edges: number[], bins: Uint8Array, stride: number): void {
  // Padded to a power of two, the search takes eight steps and no branch.
  const padded = new Float64Array(256).fill(Number.POSITIVE_INFINITY);
  padded.set(edges);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    let bin = 0;
    for (let step = 128; step > 0; step >>= 1) bin += step * Number(padded[bin + step - 1] < value);
    bins[row * stride] = bin;
  }
}
