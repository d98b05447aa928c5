import { range } from "d3-array";
import { expect, test } from "vitest";
import { measure } from "@/lib/core/metrics/measure";
import { chooseTraining } from "@/lib/core/triage/training";
import { frameOf, normals } from "../support/frames";

const [PERIOD, WINDOW, WINDOWS] = [6000, 200, 6];
const CHANGE = PERIOD + 2 * WINDOW;

/** From `CHANGE` on, a label is `shift` higher than the champion says. */
function historyOf(shift: number) {
  const rows = PERIOD + WINDOWS * WINDOW;
  const [x, z, noise] = [1, 2, 3].map((seed) => normals(rows, seed * 7919));
  const predicted = Float64Array.from(x, (value, row) => 3 * value * z[row]);
  const labels = predicted.map((value, row) => value + noise[row] + (row < CHANGE ? 0 : shift));
  const target = { task: "regression" };
  const expected = measure(target, labels.slice(0, PERIOD), { predicted: predicted.slice(0, PERIOD), scores: null });
  const startOf = (id: number) => PERIOD + id * WINDOW;
  return {
    target,
    metric: "mae",
    features: frameOf({ x, z }),
    labels,
    predictions: { predicted, scores: null },
    reference: { start: 0, end: PERIOD, stride: 1 },
    windows: range(WINDOWS).map((id) => ({ id, start: startOf(id), end: startOf(id + 1), stride: 1, faulty: [] })),
    period: PERIOD,
    champion: { origin: "user", trained_until: PERIOD, serving_since: PERIOD, expected },
  };
}

test("after a break a trainer gets only the rows since it, though they are few and the ledger opened earlier", () => {
  expect(chooseTraining(historyOf(5), { harm: 0, saving: null })).toEqual({
    train: { start: CHANGE, end: CHANGE + 2 * WINDOW },
    holdout: { start: CHANGE + 2 * WINDOW, end: CHANGE + 4 * WINDOW },
  });
});

test("where the rule still holds, it gets older rows too", () => {
  const { train } = chooseTraining(historyOf(0), { harm: null, saving: { check_id: 2, offset: 0 } });
  expect(train.end - train.start).toBeGreaterThan(PERIOD / 2);
});
