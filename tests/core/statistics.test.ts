import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkFrames } from "@/lib/core/checks/frames";
import { longestRun } from "@/lib/core/checks/longest-run";
import { numericBins } from "@/lib/core/statistics/bounded-bins";
import { cumulativeDistances } from "@/lib/core/statistics/distances";
import { holm } from "@/lib/core/statistics/holm";
import { ksPValue } from "@/lib/core/statistics/ks-p-value";
import { nearlySorted } from "@/lib/core/statistics/nearly-sorted";
import { rankSum } from "@/lib/core/statistics/rank-sum";
import { ranksOfValues } from "@/lib/core/statistics/ranks";
import { sortedFinite } from "@/lib/core/statistics/sort";
import { thinned } from "@/lib/core/statistics/sorted";
import cases from "@/tests/fixtures/statistics.json";
import { frameOf, normals } from "@/tests/support/frames";

const seeded = { seed: 1, numRuns: 100 };
const tied = fc.array(fc.oneof(fc.integer({ min: -3, max: 3 }), fc.double({ min: -9, max: 9, noNaN: true })), {
  minLength: 1,
  maxLength: 40,
});
const sorted = (values) => sortedFinite(Float64Array.from(values));

test.each(cases)("scipy's figures are matched for: $name", ({ reference, current, type, expected }) => {
  const [column] = checkFrames(frameOf({ x: reference }), frameOf({ x: current }), { types: { x: type } }).columns;
  for (const [key, value] of Object.entries(expected)) {
    const tolerance = key === "p_value" ? 1e-6 * value : 1e-9 * Math.max(1, value);
    expect(Math.abs(column[key] - value), key).toBeLessThanOrEqual(tolerance);
  }
});

test("the sort agrees with the built-in one on any doubles", async () => {
  await fc.assert(
    fc.property(fc.float64Array({ maxLength: 300, size: "max" }), (values) => {
      const expected = values.filter(Number.isFinite).sort();
      expect(sortedFinite(values).map((value) => value + 0)).toEqual(expected.map((value) => value + 0));
    }),
    seeded,
  );
});

test("KS, Wasserstein and the rank sum agree with their definitions, ties included", async () => {
  await fc.assert(
    fc.property(tied, tied, (a, b) => {
      const points = [...a, ...b].sort((x, y) => x - y);
      const below = (side, point) => side.filter((value) => value <= point).length / side.length;
      const gaps = points.map((point) => Math.abs(below(a, point) - below(b, point)));
      const area = gaps.slice(0, -1).reduce((sum, gap, i) => sum + gap * (points[i + 1] - points[i]), 0);
      const wins = a.flatMap((x) => b.map((y) => (Math.sign(y - x) + 1) / 2)).reduce((x, y) => x + y);
      const { ks, wasserstein } = cumulativeDistances(ranksOfValues(sorted(a)), ranksOfValues(sorted(b)));
      expect(ks).toBeCloseTo(Math.max(...gaps), 12);
      expect(wasserstein).toBeCloseTo(area, 10);
      expect(rankSum(sorted(a), sorted(b)).auc).toBeCloseTo(wins / a.length / b.length, 12);
    }),
    seeded,
  );
});

test("nearly sorted columns give the figures of sorted ones, whatever their shape", async () => {
  const shapes = [
    (z) => z,
    (z) => Math.exp(4 * z),
    (z) => Math.round(3 * z),
    (z) => Math.round(300 * z) / 100,
    (z) => (z < 1 ? 0 : z),
    (z) => (z > 2 ? Number.NaN : z < -3 ? Number.POSITIVE_INFINITY : z),
    (z) => 1e9 + z,
    (z) => (z > 3 ? 1e12 : z),
    () => 7,
  ];
  const side = fc.record({ shape: fc.constantFrom(...shapes), rows: fc.integer({ min: 5, max: 20_000 }) });
  const draws = normals(40_000, 1);
  await fc.assert(
    fc.property(side, side, fc.boolean(), fc.constantFrom(0, 0.02, 1), (first, second, isSameShape, shift) => {
      const a = Float64Array.from(draws.slice(0, first.rows), first.shape);
      const b = Float64Array.from(draws.slice(-second.rows), (z) => (isSameShape ? first : second).shape(z + shift));
      const exact = [a, b].map((values) => ranksOfValues(sortedFinite(values)));
      for (const [reference, current] of [
        [a, b],
        [sortedFinite(a), b],
        [a, b.toSorted()],
      ]) {
        const near = nearlySorted(reference, current, thinned(sortedFinite(a), 30));
        const [expected, got] = [cumulativeDistances(...exact), cumulativeDistances(...near)];
        expect(got.ks).toBe(expected.ks);
        expect(Math.abs(got.wasserstein - expected.wasserstein)).toBeLessThanOrEqual(1e-7 * expected.wasserstein);
        expect(numericBins(...near)).toEqual(numericBins(...exact));
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("the longest run is found through blanks, in short columns and in long ones", async () => {
  const stretches = fc.array(fc.tuple(fc.constantFrom(0, 1, 2, Number.NaN), fc.integer({ min: 1, max: 30 })));
  await fc.assert(
    fc.property(stretches, fc.constantFrom(0, 10_001), (parts, padding) => {
      const cells = parts.flatMap(([value, length]) => Array(length).fill(value));
      const runs =
        cells
          .join("")
          .replaceAll("NaN", "")
          .match(/0+|1+|2+/g) ?? [];
      const longest = Math.max(0, ...runs.map((run) => run.length));
      const padded = Float64Array.from([...Array.from({ length: padding }, (_, row) => 3 + row), ...cells]);
      const { length, value } = longestRun(padded, 0);
      const mayBeMissed = padding > 0 && longest < 16;
      expect(mayBeMissed ? length < 16 : length === longest).toBe(true);
      if (longest > 0 && !mayBeMissed) expect(runs).toContain(String(value).repeat(length));
    }),
    seeded,
  );
});

test("the KS p-value is scipy's, both where paths are counted and where they are not", () => {
  expect(ksPValue(0.2, 100, 100)).toBeCloseTo(0.03638428787491733, 12);
  expect(ksPValue(0.03, 10_000, 10_000) / 0.000_246_6).toBeCloseTo(1, 1);
});

test("Holm's rule stops at the first p-value that is too large", () => {
  expect(holm([0.04, 0.001, 0.015, 0.03], 0.05)).toEqual([false, true, true, false]);
});
