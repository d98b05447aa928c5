import { DAY, MINUTE } from "@/lib/platform/clock";
import type { FeedDay } from "@/lib/platform/db/schema/sources";
import { type DayTally, startOfDay } from "@/lib/platform/sources/days";
import type { Feed } from "./queries";

export interface ReadingPlan {
  /** The days to copy. */
  changed: DayTally[];
  /** The stored days whose keys the copied rows may have: their own, those next to them, and emptied ones. */
  consulted: FeedDay[];
  /** The changed days that can still take a late row. */
  renewed: DayTally[];
  /** The stored days that stay as they are. */
  untouched: FeedDay[];
  watermark: string;
}

/** Decides which days to copy, or that none has changed. */
export function planReading(
  feed: Pick<Feed, "days" | "watermark" | "lateness_minutes">,
  tallies: DayTally[],
): ReadingPlan | null {
  const isStored = ({ day, rows, digest }: DayTally): boolean =>
    feed.days.some((stored) => stored.day === day && stored.rows === rows && stored.digest === digest);
  const changed = tallies.filter((tally) => !isStored(tally));
  if (changed.length === 0) return null;

  // It trails the newest row, and not the clock, so that rows which a stalled job loads at last are not passed over.
  const trailing = startOfDay(Date.parse(tallies[tallies.length - 1].day) - feed.lateness_minutes * MINUTE);
  const watermark = feed.watermark !== null && feed.watermark > trailing ? feed.watermark : trailing;
  const isOpen = ({ day }: DayTally): boolean => Date.parse(day) + DAY > Date.parse(watermark);
  const isWithin = (distance: number, { day }: DayTally): boolean =>
    changed.some((other) => Math.abs(Date.parse(other.day) - Date.parse(day)) <= distance);
  return {
    changed,
    consulted: feed.days.filter((stored) => isWithin(DAY, stored) || !tallies.some(({ day }) => day === stored.day)),
    renewed: changed.filter(isOpen),
    untouched: feed.days.filter((stored) => isOpen(stored) && !isWithin(0, stored)),
    watermark,
  };
}
