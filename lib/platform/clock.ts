/** Tests and the sample pass a clock of their own. */
export type Clock = () => Date;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Times are stored as ISO 8601 text in UTC, which sorts as time does. */
export function shiftTime(time: string | Date, milliseconds: number): string {
  return new Date(new Date(time).getTime() + milliseconds).toISOString();
}
