// A forecast with one row a day for each region.
import { range, sum } from "d3-array";
import { randomLogNormal, randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { assessParts, carryLedgers } from "@/lib/core/triage/assess-parts";
import { measureSmall, SUMMARIES_WITH_PARTS } from "@/lib/core/triage/parts";
import { transition } from "@/lib/core/triage/problem";
import { PRICE } from "@/lib/core/triage/rules";
import { readSignals } from "@/lib/core/triage/signals";

const REGIONS = range(10);
const maeOf = (errors: number[]) =>
  measureSmall("mae", { task: "regression" }, Float64Array.from(errors), {
    predicted: new Float64Array(errors.length),
  });

/** The harms after each summary of some days, which is stored and read as the server does. */
function replay(
  count: number,
  errorOf: (region: number, day: number) => number,
  { days = 2, weight = days / 364, read = assessParts } = {},
) {
  const levels = REGIONS.map((region) => ({ ...maeOf(range(-364, 0).map((day) => errorOf(region, day))), periods: 1 }));
  const expected = { metrics: { mae: { value: 1, low: 0.9, high: 1.1 } }, classes: [] };
  const record = { metric: "mae", expected, summaries: [], price: PRICE, segments: ["region"] };
  let parts = levels.map((level, value) => ({
    metric: "mae",
    segment: { column: "region", value: `${value}` },
    level,
  }));
  return range(count).map((id) => {
    const edge = record.summaries.at(-SUMMARIES_WITH_PARTS);
    parts = (edge ? carryLedgers(record, parts, edge) : parts).map((part, region) => ({
      ...part,
      now: maeOf(range(days).map((day) => errorOf(region, days * id + day))),
    }));
    record.summaries.push({
      from_check_id: id,
      check_id: id,
      weight,
      metric: expected.metrics.mae,
      faulty: [],
      savings: [],
      parts,
    });
    if (edge) edge.parts = undefined;
    return read(record);
  });
}

const noise = (seed: number) => randomNormal.source(seededRandom(seed))();

test("a region whose forecast is far off each day is named within two weeks, and clears", () => {
  const normal = noise(1);
  const harms = replay(30, (region, day) => normal() + (region === 3 && day >= 10 && day < 40 ? 4 : 0));
  const first = harms.findIndex(({ length }) => length > 0);
  expect(first).toBeGreaterThan(5);
  expect(first).toBeLessThan(12);
  expect(harms[19]).toMatchObject([{ name: "mae:region=3", since: 5 }]);
  expect(harms.at(-1)).toEqual([]);
});

test("in weekly windows its first full week is enough", () => {
  const normal = noise(2);
  const harms = replay(3, (region, day) => normal() + (region === 3 && day >= 7 ? 4 : 0), { days: 7 });
  expect(harms.map(({ length }) => length)).toEqual([0, 1, 1]);
});

test.each([1, 2, 7])("wild rows name no region in summaries of %i days, however heavy the tail", (days) => {
  const alarms = sum(range(5), (seed) => {
    const heavy = randomLogNormal.source(seededRandom(seed + 1))(0, 1.5);
    return replay(45, (region, day) => (region === 0 && day === 20 ? 1000 : heavy()), { days }).flat().length;
  });
  expect(alarms).toBe(0);
});

test("a ledger that fills too slowly for the summaries in sight is carried forward, with its onset", () => {
  const harms = replay(90, (region, day) => (region === 3 && day >= 0 ? 3 : 1), { weight: 1 / 200_000 });
  const first = harms.findIndex(({ length }) => length > 0);
  // Each summary adds (2 - 0.25) * 15 / 200,000, so the 77th passes the price.
  expect(first).toBe(76);
  expect(harms.at(-1)).toMatchObject([{ since: 0, summaries: 90, rows: 180, now: { value: 3 } }]);
});

test("an answer about one region does not cover another, whose labels had not all come", () => {
  const signalOf = (record, summaries) =>
    readSignals({ record: { ...record, summaries }, inputs: { check_id: 9 }, labels: {}, estimates: [] }).model;
  const onsets = { 3: 0, 5: 14 };
  const signals = replay(3, (region, day) => (day >= onsets[region] ? 6 : 1), {
    days: 7,
    read: (record) => {
      const early = record.summaries.with(-1, { ...record.summaries.at(-1), is_selective: true });
      return record.summaries.length === 3 && [signalOf(record, early), signalOf(record, record.summaries)];
    },
  })[2];
  const asked = transition(null, { type: "evidence", signal: signals[0] });
  const { problem } = transition(asked.problem, { type: "answered", action: "acknowledge", decision: "approve" });
  expect([asked.effect, transition(problem, { type: "evidence", signal: signals[1] }).effect]).toEqual(["ask", "ask"]);
});
