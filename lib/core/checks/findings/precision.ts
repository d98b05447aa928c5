import { thinned } from "@/lib/core/statistics/sorted";

const VALUES_READ = 40;
/** Arithmetic leaves noise in a double's last digits, so only this many are read. */
const DIGITS_READ = 12;

/**
 * The power of ten to which an ascending column is rounded: -2 for prices in dollars, 0 for whole numbers. Null when it
 * is not rounded at all.
 */
export function lastDigitPlace(sorted: Float64Array): number | null {
  const places = [...new Set(thinned(sorted, VALUES_READ))]
    .filter((value) => value !== 0)
    .map((value) => {
      const [digits, exponent] = Math.abs(value)
        .toExponential(DIGITS_READ - 1)
        .split("e");
      const used = digits.replace(".", "").replace(/0+$/, "").length;
      return used >= DIGITS_READ - 1 ? Number.NEGATIVE_INFINITY : Number(exponent) - used + 1;
    })
    .sort((a, b) => (a < b ? -1 : Number(a > b)));
  // Some values end in a zero, and a few may be rounded less than the rest.
  const place = places[Math.floor(places.length / 5)];
  return Number.isFinite(place) ? place : null;
}
