/** A rationale opens with its conclusion, which must not be lost in its grounds where space is short. */
export function splitRationale(rationale: string): { conclusion: string; grounds: string } {
  const [conclusion, ...grounds] = rationale.split(/(?<=[.?!])\s+(?![a-z])/);
  return { conclusion, grounds: grounds.join(" ") };
}
