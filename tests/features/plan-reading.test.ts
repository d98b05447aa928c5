import fc from "fast-check";
import { expect, test } from "vitest";
import { planReading } from "@/lib/features/sources/plan-reading";
import { DAY } from "@/lib/platform/clock";

const dayOf = (index: number) => new Date(index * DAY).toISOString();

test("rows that are no later than the lateness are each read once, in whatever order they come", () => {
  const arrivals = fc.array(fc.array(fc.integer({ min: -10, max: 15 }), { maxLength: 5 }), { maxLength: 20 });
  const property = fc.property(arrivals, (rounds) => {
    let feed = { days: [], watermark: null, lateness_minutes: 10 * 24 * 60 };
    const [table, read] = [new Map(), new Map()];
    let newest = 100;
    for (const offsets of rounds) {
      const days = offsets.map((offset) => newest + offset);
      for (const day of days) table.set(dayOf(day), (table.get(dayOf(day)) ?? 0) + 1);
      newest = Math.max(newest, ...days);
      const tallies = [...table]
        .filter(([day]) => day >= (feed.watermark ?? ""))
        .sort()
        .map(([day, rows]) => ({ day, rows, digest: day }));

      const plan = planReading(feed, tallies);
      expect(plan?.changed.map(({ day }) => day) ?? []).toEqual([...new Set(days.map(dayOf))].sort());
      if (!plan) continue;
      for (const { day, rows } of plan.changed) {
        const known = plan.consulted.find((stored) => stored.day === day)?.rows ?? 0;
        read.set(day, (read.get(day) ?? 0) + rows - known);
      }
      feed = { ...feed, watermark: plan.watermark, days: [...plan.untouched, ...plan.renewed] };
      expect(feed.days.length).toBeLessThanOrEqual(11);
    }
    expect(read).toEqual(table);
  });
  fc.assert(property, { seed: 1 });
});
