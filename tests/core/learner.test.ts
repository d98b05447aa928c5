import { randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { sliceFrame } from "@/lib/core/frame";
import { fit, QUICK_EFFORT } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { measure } from "@/lib/core/metrics/measure";
import { seededRandom } from "@/lib/core/random";

const BINARY = { task: "classification", classes: ["no", "yes"], positive: 1 };
const REGRESSION = { task: "regression" };
const ROWS = 3000;
const HALF = ROWS / 2;
const random = seededRandom(1);
const normal = randomNormal.source(random)();
const numeric = (name, values) => ({ kind: "numeric", name, values: Float64Array.from(values) });
const draw = (make) => Float64Array.from({ length: ROWS }, make);
const [x, y, noise] = [draw(normal), draw(normal), draw(normal)];
const plane = { rows: ROWS, columns: [numeric("x", x), numeric("y", y), numeric("noise", noise)] };

function heldOut(frame, labels, target, effort) {
  const model = fit(sliceFrame(frame, 0, HALF), labels.subarray(0, HALF), target, effort);
  const predictions = predict(model, sliceFrame(frame, HALF, ROWS));
  return { model, ...measure(target, labels.subarray(HALF), predictions).metrics };
}

test.each([0, 1])("it learns an interaction, whichever class is the positive one (%i)", (positive) => {
  const labels = draw((_, i) => Number(x[i] * y[i] > 0));
  const { accuracy, auc, model } = heldOut(plane, labels, { ...BINARY, positive });
  expect(accuracy.value).toBeGreaterThan(0.96);
  expect(auc.value).toBeGreaterThan(0.99);
  expect(model.importance[2]).toBeLessThan(0.05);
});

test("its scores are close to the real chances", () => {
  const labels = draw((_, i) => Number(random() < 1 / (1 + Math.exp(-2 * x[i]))));
  expect(heldOut(plane, labels, BINARY, QUICK_EFFORT).calibration_error.value).toBeLessThan(0.08);
});

test("it tells several classes apart, though one that is listed never occurs", () => {
  const labels = draw((_, i) => (x[i] > 0.5 ? 3 : Number(y[i] > 0)));
  const target = { task: "classification", classes: ["a", "b", "absent", "d"], positive: null };
  expect(heldOut(plane, labels, target).accuracy.value).toBeGreaterThan(0.98);
});

test.each([1e-9, 1, 1e9])("it fits a curve in units of %d", (unit) => {
  const labels = draw((_, i) => unit * (100 + 3 * Math.sin(2 * x[i]) + y[i]));
  expect(heldOut(plane, labels, REGRESSION).r2.value).toBeGreaterThan(0.97);
});

test("it learns from a value being missing", () => {
  const gappy = x.map((value, i) => (y[i] > 0.5 ? Number.NaN : value));
  const labels = gappy.map((value) => Number(Number.isNaN(value) || value < -1));
  expect(heldOut({ rows: ROWS, columns: [numeric("x", gappy)] }, labels, BINARY).accuracy.value).toBeGreaterThan(0.99);
});

test("it knows categories by name, whatever their codes, and takes an unseen one as missing", () => {
  const levels = Array.from({ length: 30 }, (_, i) => `level ${i}`);
  const codes = Int32Array.from(draw(() => random() * 31)).map((code) => code - 1);
  const labels = Float64Array.from(codes, (code) => (code < 0 ? 50 : (code % 3) * 10));
  const model = fit({ rows: ROWS, columns: [{ kind: "categorical", name: "c", codes, levels }] }, labels, REGRESSION);
  const later = {
    kind: "categorical",
    name: "c",
    codes: Int32Array.of(0, 1, 2, -1),
    levels: ["level 5", "level 1", "new"],
  };
  expect([...predict(model, { rows: 4, columns: [later] }).predicted].map(Math.round)).toEqual([20, 10, 50, 50]);
});

test("the same rows give the same model, which predicts alike after a trip through JSON", () => {
  const wild = {
    rows: ROWS,
    columns: [
      numeric(
        "x",
        x.map((value) => (value > 2 ? Infinity : value)),
      ),
      numeric("y", y),
    ],
  };
  const model = fit(wild, x, REGRESSION, QUICK_EFFORT);
  expect(fit(wild, x, REGRESSION, QUICK_EFFORT)).toEqual(model);
  expect(predict(JSON.parse(JSON.stringify(model)), wild)).toEqual(predict(model, wild));
});

test("with too few rows to split, or no features, it predicts the mean", () => {
  for (const columns of [[], [numeric("x", [1, Number.NaN, 3])]]) {
    const frame = { rows: 3, columns };
    expect([...predict(fit(frame, Float64Array.of(1, 2, 6), REGRESSION), frame).predicted]).toEqual([3, 3, 3]);
  }
});
