import gammainc from "@stdlib/math-base-special-gammainc";

/** The upper tail itself, since one minus the distribution function rounds small p-values to zero. */
export function chiSquareTail(statistic: number, degrees: number): number {
  return degrees < 1 || statistic <= 0 ? 1 : gammainc(statistic / 2, degrees / 2, true, true);
}

/** The chance that a standard normal draw is above `z`. */
export function normalTail(z: number): number {
  const beyond = chiSquareTail(z * z, 1) / 2;
  return z >= 0 ? beyond : 1 - beyond;
}
