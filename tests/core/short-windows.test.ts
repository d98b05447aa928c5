// Windows of a day or less, against a reference of many weeks.
import { range } from "d3-array";
import { expect, test } from "vitest";
import { checkFrames } from "@/lib/core/checks/frames";
import { assessLedger } from "@/lib/core/triage/assess";
import { PRICE } from "@/lib/core/triage/rules";
import { frameOf, normals } from "../support/frames";

/** Fewer people come at weekends, and the weather follows the year. */
function days(from: number, until: number, { warmer = 0, older = 0, rows = 40 } = {}) {
  const day = range(from * rows, until * rows).map((row) => Math.floor(row / rows));
  const noise = (seed: number, spread: number) => normals(day.length, 3 * from + seed, 0, spread);
  return frameOf({
    weekday: day.map((each) => each % 7),
    kind: day.map((each) => (each % 7 < 5 ? "workday" : "weekend")),
    visits: noise(1, 10).map((value, row) => value + (day[row] % 7 < 5 ? 100 : 40)),
    temp: day.map((each) => warmer + 10 * Math.sin((2 * Math.PI * each) / 364)),
    age: noise(2, 1).map((value) => value + older),
  });
}

const YEAR = days(0, 364);
const drifted = (window) =>
  checkFrames(YEAR, window, { past: [] }).columns.flatMap(({ name, status }) => (status === "drifted" ? name : []));

test("a day, or a week that ends on Tuesday, has not drifted for being only a part of the cycle", () => {
  const windows = [...range(380, 387).map((day) => days(day, day + 1)), days(385, 387)];
  expect(windows.map((window) => checkFrames(YEAR, window, { past: [] }).status)).toEqual(windows.map(() => "stable"));
  // Two files need not be stretches of one stream.
  expect(checkFrames(YEAR, days(385, 387)).status).toBe("drifted");
});

test("a short window has drifted where it goes further than the reference ever went, or a steady column moves", () => {
  expect(drifted(days(385, 387, { warmer: 8 }))).toEqual(["temp"]);
  expect(drifted(days(385, 387, { older: 0.7 }))).toEqual(["age"]);
});

test("a day of one weekday is not stuck, though the reference has since moved to a few hours", () => {
  const [long, short] = [
    days(0, 28, { rows: 160 }),
    frameOf({ weekday: range(138).map((row) => (row < 128 ? 0 : 1)) }),
  ];
  const today = frameOf({ weekday: Array(138).fill(3) });
  const { usual, findings } = checkFrames(long, days(28, 29, { rows: 160 }), { past: [] });
  // Its weekday of 0 and its temperature of 4.6 would each fit in the other's column.
  expect(findings).toEqual([]);
  const kinds = (past) => checkFrames(short, today, { past }).findings.map(({ kind }) => kind);
  expect([kinds([]), kinds(usual)]).toEqual([["stuck_value"], []]);
});

const around = (value: number) => ({ value, low: value - 0.02, high: value + 0.02 });

/** Whether a retrain is due after each window. The expected loss is 1, and a standby would have kept to that. */
function dueAfter(losses: number[], weight: number) {
  const summaries = losses.map((loss, id) => ({
    from_check_id: id,
    check_id: id,
    rows: 100,
    labelled: 100,
    weight,
    metric: around(loss),
    faulty: [],
    classes: [],
    savings: [{ value: loss - 1, error: 0.01 }],
  }));
  const record = { metric: "mae", expected: { metrics: { mae: around(1) }, classes: [] }, price: PRICE };
  return losses.map(
    (_, id) => assessLedger({ ...record, ledger_after: null, summaries: summaries.slice(0, id + 1) }).is_due,
  );
}

test("one odd day asks for no retrain, and a saving that lasts does on its third", () => {
  expect(dueAfter([1, 3, 1.1, 1.1], 1 / 40)).toEqual([false, false, false, false]);
  expect(dueAfter([1, 3, 3, 3], 1 / 40)).toEqual([false, false, false, true]);
});

test("a long window needs no second, and neither does harm that pages anyway", () => {
  expect(dueAfter([1, 1.5], 1 / 10)).toEqual([false, true]);
  expect(dueAfter([1, 10], 1 / 40)).toEqual([false, true]);
});
