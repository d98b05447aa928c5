import { range } from "d3-array";
import { expect, test } from "vitest";
import { BINARY, contest, REGRESSION } from "@/bench/generated-rows";
import { judgeChallenger } from "@/lib/core/gate/judge";
import { GateSettings, guardedSegments } from "@/lib/core/gate/settings";
import { compareNet, compareOnRows } from "@/lib/core/metrics/compare";
import { seededRandom } from "@/lib/core/random";

const tripped = ({ guards }) => guards.filter((guard) => guard.tripped).map(({ name }) => name);

/** Two classifiers, each given as its recall of every class. A miss goes to the class before. */
function classifiers(shares, champion, challenger) {
  const random = seededRandom(5);
  const labels = Float64Array.from({ length: 6000 }, () => {
    let draw = random();
    return shares.findIndex((share) => {
      draw -= share;
      return draw < 0;
    });
  });
  const model = (recalls) => ({
    predicted: labels.map((k) => (random() < recalls[k] ? k : Math.abs(k - 1))),
    scores: null,
  });
  const target = shares.length === 2 ? BINARY : { task: "classification", classes: ["a", "b", "c"], positive: null };
  return { metric: "accuracy", target, labels, champion: model(champion), challenger: model(challenger) };
}

test.each(["accuracy", "auc", "average_precision", "f1", "mae", "rmse"])(
  "by %s, the better model wins and the worse loses",
  (metric) => {
    const better = contest(seededRandom(1), metric, 2000, 0.5, 0.5);
    const won = judgeChallenger(better);
    const lost = judgeChallenger({ ...better, champion: better.challenger, challenger: better.champion });
    expect([won.decision, lost.decision]).toEqual(["promote", "reject"]);
    expect(lost.gain).toEqual({ value: -won.gain.value, low: -won.gain.high, high: -won.gain.low });
    expect(won.reason).toMatch(/goes from [\d.]+ to [\d.]+ on 2,000 held-out rows \(gain [\d.]+, 95% interval/);
  },
);

test.each(["accuracy", "mae"])(
  "by %s, an equally good model wins at most 5% of the time on correlated rows",
  (metric) => {
    const random = seededRandom(2);
    const decisions = Array.from({ length: 400 }, () => judgeChallenger(contest(random, metric, 600, 0.9, 1)).decision);
    expect(decisions.filter((decision) => decision !== "reject").length).toBeLessThanOrEqual(20);
  },
);

test("pairing finds a small steady gain that the two intervals alone would hide", () => {
  const { target, labels, champion } = contest(seededRandom(3), "mae", 500, 0.9, 1);
  const closer = { predicted: champion.predicted.map((value, row) => 0.98 * value + 0.02 * labels[row]), scores: null };
  const { gain, ...values } = compareOnRows("mae", target, labels, champion, closer);
  expect(values.challenger).toBeCloseTo(0.98 * values.champion, 10);
  expect(gain.low).toBeGreaterThan(0);
});

test("a gain that grows steadily from block to block is promoted", () => {
  const rows = contest(seededRandom(3), "mae", 600, 0, 1);
  const { labels, champion } = rows;
  rows.challenger.predicted = champion.predicted.map((value, row) => value + (row / 2000) * (labels[row] - value));
  expect(judgeChallenger(rows).decision).toBe("promote");
});

test("a gain that is sure but tiny promotes only where the model's tolerances ask for that", () => {
  const rows = contest(seededRandom(3), "mae", 500, 0, 1);
  rows.challenger.predicted = rows.champion.predicted.map((value, row) => 0.99 * value + 0.01 * rows.labels[row]);
  expect(judgeChallenger(rows)).toMatchObject({ decision: "reject", reason: expect.stringContaining("required") });
  expect(judgeChallenger({ ...rows, tolerances: { least_gain: 0 } }).decision).toBe("promote");
});

test("a copy of the champion is rejected", () => {
  const rows = contest(seededRandom(1), "auc", 500, 0, 1);
  expect(judgeChallenger({ ...rows, challenger: rows.champion })).toMatchObject({
    decision: "reject",
    gain: { value: 0 },
  });
});

test("gaining F1 while losing eight points of accuracy goes back to a person", () => {
  const judgement = judgeChallenger({ ...classifiers([0.85, 0.15], [0.99, 0.15], [0.78, 0.8]), metric: "f1" });
  expect(judgement.decision).toBe("trade_off");
  expect(judgement.reason).toMatch(/^F1 goes from .*, but accuracy goes from 0\.8[67]\d to 0\.7[789]\d/);
});

test("giving up a small class is a trade-off", () => {
  const judgement = judgeChallenger(classifiers([0.5, 0.47, 0.03], [0.8, 0.8, 0.8], [0.95, 0.95, 0]));
  expect([judgement.decision, tripped(judgement)]).toEqual(["trade_off", ["F1", "recall of c"]]);
});

test("evening out a lopsided champion is no loss, unless the model's own tolerances say so", () => {
  const rows = classifiers([0.5, 0.5], [0.98, 0.2], [0.8, 0.8]);
  expect(judgeChallenger(rows).decision).toBe("promote");
  const strict = judgeChallenger({ ...rows, tolerances: { class_recall: 0.1, flagged: 0.5 } });
  expect(tripped(strict)).toEqual(["recall of no", "the share of rows flagged"]);
});

test("flagging far more rows than are positive is a trade-off", () => {
  const judgement = judgeChallenger({ ...classifiers([0.98, 0.02], [0.99, 0.1], [0.965, 0.95]), metric: "f1" });
  expect([judgement.decision, tripped(judgement)]).toEqual(["trade_off", ["the share of rows flagged"]]);
});

test("a named segment that gets worse is a trade-off, and one with too few rows is not judged", () => {
  const rows = contest(seededRandom(4), "mae", 3000, 0, 0.3);
  const codes = Int32Array.from(rows.labels, (_, row) => Number(row % 20 === 0));
  const columns = [
    { kind: "categorical", name: "region", codes, levels: ["south", "north"] },
    { kind: "numeric", name: "age", values: rows.labels.map((_, row) => row) },
  ];
  const settings = GateSettings.parse({
    segments: [
      { name: "the north", column: "region", values: ["north"] },
      { name: "the young", column: "age", max: 4 },
      { name: "nowhere", column: "absent", min: 0 },
    ],
  });
  const segments = guardedSegments({ features: { rows: 3000, columns }, segments: [] }, range(3000), settings);
  expect(segments.map((segment) => segment.rows.length)).toEqual([150, 5, 0]);
  for (const row of segments[0].rows) rows.challenger.predicted[row] += 2;
  const judgement = judgeChallenger({ ...rows, segments });
  expect([judgement.decision, tripped(judgement)]).toEqual(["trade_off", ["MAE in the north"]]);
  expect(judgement.guards.at(-2).comparison).toBeNull();
});

test("one of a hundred declared segments that gets worse is a trade-off, and none trips by chance", () => {
  const codes = Int32Array.from({ length: 6000 }, (_, row) => row % 100);
  const store = { kind: "categorical", name: "store", codes, levels: range(100).map(String) };
  const segments = guardedSegments({ features: { rows: 6000, columns: [] }, segments: [store] }, range(6000));
  const equals = range(10).map((seed) =>
    judgeChallenger({ ...contest(seededRandom(seed + 1), "mae", 6000, 0, 0), segments }),
  );
  expect(equals.flatMap(tripped)).toEqual([]);
  const rows = contest(seededRandom(4), "mae", 6000, 0, 0.3);
  for (const row of segments[7].rows) rows.challenger.predicted[row] += 3;
  const judgement = judgeChallenger({ ...rows, segments });
  expect([judgement.decision, tripped(judgement)]).toEqual(["trade_off", ["MAE in store = 7"]]);
});

test("a segment needs values or bounds, and not both", () => {
  for (const rest of [{}, { values: ["a"], min: 1 }, { min: 2, max: 1 }]) {
    expect(GateSettings.safeParse({ segments: [{ name: "s", column: "c", ...rest }] }).success).toBe(false);
  }
});

test("a challenger cannot win by skipping rows, or on a handful of them", () => {
  const rows = contest(seededRandom(1), "mae", 500, 0, 0.2);
  rows.challenger.predicted.fill(Number.NaN, 0, 7);
  expect(judgeChallenger(rows)).toMatchObject({ decision: "reject", reason: expect.stringContaining("7 rows") });
  const few = judgeChallenger(contest(seededRandom(1), "mae", 20, 0, 0));
  expect(few).toMatchObject({ decision: "reject", reason: expect.stringContaining("too few") });
});

test("recall that is bought with precision is no saving", () => {
  const labels = Float64Array.from({ length: 1200 }, (_, row) => row % 2);
  const flagging = (isFlagged) => ({ predicted: labels.map((_, row) => Number(isFlagged(row))), scores: null });
  const champion = flagging((row) => row % 4 === 1);
  const saving = (challenger) => compareNet("recall", BINARY, labels, champion, challenger).gain.value;
  expect([saving(flagging(() => true)), saving(flagging((row) => row % 2))]).toEqual([0, 0.5]);
});

test("the gate goes by the champion's weights, and a bias by its size", () => {
  const labels = new Float64Array(1200);
  const [small, large] = [0, 1].map((parity) => labels.map((_, row) => ((row % 4 === 0) === Boolean(parity) ? 1 : 0)));
  const duel = (metric, champion, challenger, weights?) =>
    judgeChallenger({
      metric,
      target: REGRESSION,
      labels,
      champion: { predicted: champion, scores: null, weights },
      challenger: { predicted: challenger, scores: null },
    }).decision;
  const weights = large.map((isLarge) => 1 + 99 * isLarge);
  expect([duel("mae", large, small), duel("mae", large, small, weights)]).toEqual(["reject", "promote"]);
  const under = small.map((error) => -error);
  expect([duel("bias", under, large), duel("bias", large, under)]).toEqual(["promote", "reject"]);
});
