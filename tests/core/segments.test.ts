import { expect, test } from "vitest";
import { BINARY, customers, REGRESSION } from "@/bench/generated-rows";
import { findBadSegment } from "@/lib/core/metrics/segment";
import { seededRandom } from "@/lib/core/random";

const usual = () => 0.1;
const badNorth = ({ region }) => (region === "north" ? 0.4 : 0.1);
const stretches = (random, target, before, after, memory = 0) =>
  [before, after].map((badness) => customers(random, target, 1200, badness, memory));

function found(trials, target, before, after, memory = 0) {
  const random = seededRandom(1);
  return Array.from({ length: trials }, () =>
    findBadSegment(target, ...stretches(random, target, before, after, memory)),
  ).filter(Boolean);
}

test.each([BINARY, REGRESSION])("a planted segment is named in nine trials of ten ($task)", (target) => {
  const right = found(20, target, usual, badNorth).filter(({ description }) => description === "region = north");
  expect(right.length).toBeGreaterThanOrEqual(18);
  expect(right[0]).toMatchObject({ row_share: expect.closeTo(0.2, 1), loss_before: expect.closeTo(0.1, 1) });
  expect(right[0].share).toBeGreaterThan(0.7);
});

test.each([
  ["every row gets worse", BINARY, usual, () => 0.25, 0],
  ["a hard region worsens in step with the rest", REGRESSION, badNorth, (row) => 2 * badNorth(row), 0],
  ["errors come in bursts and columns move slowly", REGRESSION, usual, () => 0.15, 0.9],
])("a segment is invented in at most one trial of twenty when %s", (_, target, before, after, memory) => {
  expect(found(40, target, before, after, memory).length).toBeLessThanOrEqual(2);
});

test("a drop that only a few rows escape names no segment", () => {
  expect(found(3, REGRESSION, usual, ({ age }) => (age > 75 ? 0.1 : 1))).toEqual([]);
});

test("two conditions are named when the drop needs both", () => {
  const [segment] = found(1, REGRESSION, usual, ({ region, age }) => (region === "north" && age > 50 ? 1 : 0.1));
  expect(segment.description).toMatch(/^region = north and age > (49|50|51)/);
});

test("a new category is named, and so are missing values", () => {
  const [before, after] = stretches(seededRandom(2), BINARY, usual, badNorth);
  const [region] = after.features.columns;
  region.levels = region.levels.with(0, "abroad");
  expect(findBadSegment(BINARY, before, after).description).toBe("region = abroad");
  region.codes = region.codes.map((code) => code || -1);
  expect(findBadSegment(BINARY, before, after).description).toBe("region is missing");
});

test("rows with no labels have no segment", () => {
  const [before, after] = stretches(seededRandom(2), BINARY, usual, badNorth);
  after.labels.fill(Number.NaN);
  expect(findBadSegment(BINARY, before, after)).toBeNull();
  expect(findBadSegment(BINARY, after, before)).toBeNull();
});
