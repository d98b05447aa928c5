import { mean } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import type { Stretch } from "@/lib/core/triage/history";
import { strayCell } from "@/lib/core/words";

export function isWeight(value: number): boolean {
  return value >= 0 && value < Infinity;
}

export function notAWeight(column: string, cell: string): DriftpenError {
  const rule = "A weight is a number, zero or more, or is left blank to count as an average row.";
  return new DriftpenError("invalid_input", `\`${column}\` holds ${strayCell(cell)}. ${rule}`);
}

/** A row with no weight counts as an average row of its part, or of all the parts if its own has no weights at all. */
export function fillWeights(weights: Float64Array, parts: Stretch[]): Float64Array {
  const known = weights.map((weight) => (isWeight(weight) ? weight : Number.NaN));
  const overall = mean(known) ?? 1;
  for (const { start, end } of parts) {
    const usual = mean(known.subarray(start, end)) ?? overall;
    for (let row = start; row < end; row++) if (Number.isNaN(known[row])) known[row] = usual;
  }
  return known;
}
