import { nextRun, type Period } from "./schedule";

/** From `start` up to, and without, `end`, in milliseconds since 1970. */
export interface Span {
  start: number;
  end: number;
}

const HOUR_MS = 3_600_000;

/** When each period begins on the local calendar, and more hours than one can last. */
const CALENDAR = {
  day: { cron: "0 0 * * *", hours: 27 },
  week: { cron: "0 0 * * 1", hours: 171 },
  month: { cron: "0 0 1 * *", hours: 747 },
};

/** The period that holds a time. A day on which the clocks change is 23 or 25 hours long. */
export function periodAround(time: number, period: Period, time_zone: string): Span {
  if (period === "hour") {
    const start = Math.floor(time / HOUR_MS) * HOUR_MS;
    return { start, end: start + HOUR_MS };
  }
  const { cron, hours } = CALENDAR[period];
  const after = (moment: number): number => +nextRun({ cron, time_zone }, new Date(moment));
  let start = after(time - hours * HOUR_MS);
  for (let end = after(start); ; end = after(start)) {
    if (end > time) return { start, end };
    start = end;
  }
}

/** The periods that hold these ascending times, each once. */
export function periodsOf(times: number[], period: Period, timeZone: string): Span[] {
  const spans: Span[] = [];
  for (const time of times) {
    if (time >= (spans.at(-1)?.end ?? Number.NEGATIVE_INFINITY)) spans.push(periodAround(time, period, timeZone));
  }
  return spans;
}
