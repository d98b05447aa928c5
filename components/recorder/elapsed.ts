const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** The time between two moments: "0.25 s", "42 s", "3 h 12 min". */
export function elapsed(from: string, to: string): string {
  const span = Math.max(0, Date.parse(to) - Date.parse(from));
  if (span < 10_000) return `${(span / 1000).toFixed(2)} s`;
  const largest = UNITS.findIndex(([, length]) => span >= length);
  const [[unit, length], smaller] = UNITS.slice(largest);
  const rest = smaller ? Math.floor((span % length) / smaller[1]) : 0;
  return `${Math.floor(span / length)} ${unit}${rest > 0 ? ` ${rest} ${smaller[0]}` : ""}`;
}
