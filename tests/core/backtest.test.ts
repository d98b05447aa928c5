import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  badStretch,
  emergingSignal,
  gradualChange,
  suddenChanges,
  vanishingClass,
  weakSignal,
  weeklyCycle,
} from "@/bench/generated-streams";
import { backtest, beginReplay, replayAgent } from "@/lib/core/backtest/backtest";
import { cutTimeline } from "@/lib/core/backtest/stream";
import { gainKept } from "@/lib/core/backtest/summary";
import { sliceFrame } from "@/lib/core/frame";

const schedule = { referenceShare: 0.2, windows: 8, labelDelay: 0 };

test.each([0, 2])(
  "later rows and labels yet to arrive change no decision, with labels %i windows late",
  (labelDelay) => {
    const plan = { ...schedule, labelDelay };
    const [stream, altered, other] = [gradualChange(2000, 1), gradualChange(2000, 1), suddenChanges(2000, 2)];
    const { end, labelled_until } = cutTimeline(2000, plan).windows[5];
    altered.labels.set(other.labels.subarray(labelled_until), labelled_until);
    for (const column of altered.features.columns) if (column.kind === "numeric") column.values.fill(99, end);

    // A window's score is hindsight, and needs its own labels. The decisions must not.
    const [before, after] = [stream, altered].map((rows) =>
      backtest(rows, plan).windows.map(({ verdict, promoted, rationale }) => ({ verdict, promoted, rationale })),
    );
    expect(after.slice(0, 6)).toEqual(before.slice(0, 6));
    expect(before.slice(0, 6).some(({ promoted }) => promoted)).toBe(true);
    expect(after).not.toEqual(before);
  },
);

test("sudden changes that no input shows are each mended, with few pages", () => {
  const result = backtest(suddenChanges(4000, 1), { ...schedule, windows: 12 });
  expect(result.policies.psi_rule.pages).toBe(0);
  expect(result.policies.every_window.retrains).toBe(12);
  expect(result.policies.agent.pages).toBeLessThanOrEqual(5);
  expect(gainKept(result)).toBeGreaterThan(0.9);
});

test("daily windows of a steady week page nobody, though every weekend is harder", () => {
  const { policies } = backtest(weeklyCycle(28, 150, 1), { ...schedule, referenceShare: 0.5, windows: 14 });
  expect(policies.psi_rule.pages).toBeGreaterThan(3);
  expect(policies.agent.pages).toBe(0);
});

test("a small class that is no longer predicted pages once", () => {
  const { windows } = backtest(vanishingClass(6000, 1), { ...schedule, referenceShare: 0.5, windows: 2 });
  const pages = windows.filter(({ paged }) => paged);
  expect(pages.map(({ rationale }) => rationale)).toEqual([
    expect.stringContaining('Recall of the class "small" fell'),
  ]);
});

const pagesOf = (stream, plan) => {
  return [...replayAgent(beginReplay(stream, { ...schedule, ...plan }))].filter(({ paged }) => paged);
};

test("a model with no skill is retrained once there is something to learn, though it is at its expected level", () => {
  const [page] = pagesOf(emergingSignal(3000, 1), { windows: 4 });
  expect(page).toMatchObject({ promoted: true, rationale: expect.stringContaining("A fresh model would do better") });
});

test("a champion that has fitted noise is not retrained while nothing changes", () => {
  expect([5, 6, 7].flatMap((seed) => pagesOf(weakSignal(5000, seed), { windows: 8 }))).toEqual([]);
});

test("a champion that learned a passing change is rolled back when it ends", () => {
  const stream = badStretch(20_000, 1);
  const [start, end] = [8000, 11_200];
  const around = {
    ...stream,
    features: sliceFrame(stream.features, start, end),
    labels: stream.labels.slice(start, end),
  };
  const pages = pagesOf(around, { referenceShare: 0.5, windows: 4 });
  expect(pages.map(({ action }) => action).join()).toMatch(/^(retrain,)+rollback$/);
});

test("a column that sticks for good pages once, and a change of the rule is still retrained for", () => {
  const stream = suddenChanges(2000, 1);
  stream.features.columns[3].values.fill(0.5, 400);
  const [first, ...later] = pagesOf(stream, {});
  expect(first).toMatchObject({ index: 0, action: "acknowledge" });
  expect(later.filter(({ rationale }) => rationale.startsWith("Fix"))).toEqual([]);
  expect(later.some(({ promoted }) => promoted)).toBe(true);
});

test("the timetable refits as often as the agent pages, and a user's own predictions are the first champion", () => {
  const stream = suddenChanges(3000, 1);
  const [x, , z] = stream.features.columns.map(({ values }) => values);
  const logged = { predicted: x.map((value, row) => Number(value + 0.5 * z[row] > 0)), scores: null };
  const { policies, windows } = backtest({ ...stream, logged }, schedule);
  const hits = stream.labels.slice(600, 900).filter((label, row) => label === logged.predicted[600 + row]).length;
  expect(windows[0].value).toBe(hits / 300);
  expect(policies.agent.retrains).toBeGreaterThan(0);
  expect(policies.schedule.pages).toBe(policies.agent.pages);
});

test("windows cover the rows after the reference, and labels never run ahead of rows", async () => {
  const plans = fc.record({
    referenceShare: fc.double({ min: 0.1, max: 0.9, noNaN: true }),
    windows: fc.integer({ min: 1, max: 50 }),
    labelDelay: fc.nat(60),
  });
  await fc.assert(
    fc.property(fc.integer({ min: 600, max: 100_000 }), plans, (rows, plan) => {
      const { reference, windows } = cutTimeline(rows, plan);
      const edges = [reference.end, ...windows.map(({ end }) => end)];
      expect(windows.map(({ start }) => start)).toEqual(edges.slice(0, -1));
      expect(edges.at(-1)).toBe(rows);
      expect(windows.map((w) => w.labelled_until)).toEqual(
        windows.map((_, i) => edges[Math.max(0, i + 1 - plan.labelDelay)]),
      );
    }),
    { seed: 1, numRuns: 50 },
  );
});
