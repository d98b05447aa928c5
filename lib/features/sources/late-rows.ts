import { counted } from "@/lib/core/words";
import type { NewIncident } from "@/lib/features/incidents/record";
import type { Model } from "@/lib/features/models/queries";
import { DAY } from "@/lib/platform/clock";
import { type DayTally, startOfDay, tallyDays } from "@/lib/platform/sources/days";
import { getColumn, narrow, type Selection } from "@/lib/platform/sources/select";
import { type Feed, lateRowsKey } from "./queries";

/** Fewer than this hardly change a window's figures, so nobody is paged. */
const GRAVE_SHARE = 0.1;

/** The day or two before a watermark. The first is listed even if it is empty, since the next count starts there. */
export async function tallyRecentDays(feed: Feed, table: Selection, until: string): Promise<DayTally[]> {
  const since = startOfDay(Date.parse(until) - DAY);
  const days = await tallyDays(narrow(table, { since, until }), getColumn(table.columns, feed.time));
  return days[0]?.day === since ? days : [{ day: since, rows: 0, digest: "" }, ...days];
}

/** A summary cannot take a late row in. Counting its days again at least shows that there was one. */
export async function findLateRows(model: Model, feed: Feed, table: Selection): Promise<NewIncident | null> {
  if (feed.days.length === 0) return null;
  const past = narrow(table, { since: feed.days[0].day, until: feed.watermark });
  let [late, all] = [0, 0];
  for (const { day, rows } of await tallyDays(past, getColumn(table.columns, feed.time))) {
    late += Math.max(0, rows - (feed.days.find((stored) => stored.day === day)?.rows ?? 0));
    all += rows;
  }
  if (late === 0) return null;
  return {
    key: lateRowsKey(feed),
    kind: "source",
    source: feed.source,
    model_name: model.name,
    severity: late >= GRAVE_SHARE * all ? "high" : "low",
    description:
      `${counted(late, "row")} reached ${feed.table} too late for the checks of ${model.name}, which wait ` +
      `${counted(feed.lateness_minutes, "minute")}. Attach the table again with a longer lateness.`,
  };
}
