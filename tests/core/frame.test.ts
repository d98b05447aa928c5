import { expect, test } from "vitest";
import { sliceFrame, takeRows } from "@/lib/core/frame";

const frame = {
  rows: 3,
  columns: [
    { kind: "numeric", name: "x", values: Float64Array.of(1, Number.NaN, 3) },
    { kind: "categorical", name: "c", codes: Int32Array.of(0, 1, -1), levels: ["a", "b"] },
  ],
};

test("taking rows keeps their order and their missing values", () => {
  const [x, c] = takeRows(frame, [2, 1]).columns;
  expect([...x.values, ...c.codes]).toEqual([3, Number.NaN, -1, 1]);
});

test("a slice equals the same rows taken", () => {
  expect(sliceFrame(frame, 1, 3)).toEqual(takeRows(frame, [1, 2]));
});
