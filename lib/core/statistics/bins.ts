import { countAtMost, countEqual, distinctValues, quantile } from "./sorted";

/** How many values of each side fall in one bin. */
export interface Bin {
  label: string;
  reference: number;
  current: number;
}

export const MOST_VALUES_WITH_OWN_BIN = 20;
export const DECILES = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((tenth) => tenth / 10);

export function hasFewValues(sorted: Float64Array): boolean {
  return distinctValues(sorted, MOST_VALUES_WITH_OWN_BIN) !== null;
}

/** The reference's deciles, closed on the right and open at both ends; or a bin a value, if it has few. */
export function numericBins(reference: Float64Array, current: Float64Array): Bin[] {
  const values = distinctValues(reference, MOST_VALUES_WITH_OWN_BIN);
  if (values) {
    const bins = values.map((value) => ({
      label: String(value),
      reference: countEqual(reference, value),
      current: countEqual(current, value),
    }));
    return [...bins, { label: "other", reference: 0, current: current.length - totals(bins).current }];
  }
  const deciles = new Set(DECILES.map((share) => quantile(reference, share)));
  return binsBetween([...deciles], reference, current);
}

function binsBetween(innerEdges: number[], reference: Float64Array, current: Float64Array): Bin[] {
  const edges = [Number.NEGATIVE_INFINITY, ...innerEdges, Number.POSITIVE_INFINITY];
  return edges.slice(1).map((edge, i) => ({
    label: labelOfBin(edges[i], edge),
    reference: countAtMost(reference, edge) - countAtMost(reference, edges[i]),
    current: countAtMost(current, edge) - countAtMost(current, edges[i]),
  }));
}

export function labelOfBin(after: number, upTo: number): string {
  const short = (edge: number): number => Number(edge.toPrecision(4));
  return Number.isFinite(upTo) ? `≤ ${short(upTo)}` : `> ${short(after)}`;
}

/** A bin a category, the commonest first. */
export function categoryBins(reference: Map<string, number>, current: Map<string, number>): Bin[] {
  return [...new Set([...reference.keys(), ...current.keys()])]
    .map((label) => ({ label, reference: reference.get(label) ?? 0, current: current.get(label) ?? 0 }))
    .sort((a, b) => b.reference + b.current - a.reference - a.current || (a.label < b.label ? -1 : 1));
}

export function totals(bins: Bin[]): Omit<Bin, "label"> {
  const sum = { reference: 0, current: 0 };
  for (const bin of bins) {
    sum.reference += bin.reference;
    sum.current += bin.current;
  }
  return sum;
}
