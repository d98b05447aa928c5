// How often the gate lets an equally good challenger through, and a better one. Usage: npx tsx bench/gate.ts DATA
import { range } from "d3-array";
import { cutTimeline, DEFAULT_SCHEDULE, type Stream, scoreWindow } from "@/lib/core/backtest/stream";
import { sliceFrame, takeRows, takeValues } from "@/lib/core/frame";
import { type Contest, judgeChallenger } from "@/lib/core/gate/judge";
import { fit } from "@/lib/core/learner/fit";
import { predict } from "@/lib/core/learner/predict";
import { lossOf } from "@/lib/core/metrics/catalogue";
import { slicePredictions } from "@/lib/core/metrics/rows";
import { seededRandom } from "@/lib/core/random";
import type { Predictions } from "@/lib/core/target";
import type { History } from "@/lib/core/triage/history";
import { challenge } from "@/lib/core/triage/retrain";
import { contest } from "./generated-rows";
import { SEEN, UNSEEN } from "./other-streams";
import { loadStream } from "./streams";

const { target, metric, features, labels } = await loadStream(process.argv[2], "bike_sharing");
const random = seededRandom(11);

/** A trade-off counts, since a person may accept it. */
function wins(contests: Contest[]): string {
  const won = contests.filter((rows) => judgeChallenger(rows).decision !== "reject");
  return `${((100 * won.length) / contests.length).toFixed(1)}%`;
}

console.log("Generated: 1,000 rows, each correlated with the last by `memory`; 500 trials");
console.table(
  [0, 0.9, 0.97, 0.99].map((memory) => {
    const rates = (["accuracy", "auc", "mae"] as const).map((metric) => {
      const [equal, better] = [1, 0.7].map((noise) =>
        wins(range(500).map(() => contest(random, metric, 1000, memory, noise))),
      );
      return [`${metric}: equal / 30% less noise`, `${equal} / ${better}`];
    });
    return { memory, ...Object.fromEntries(rates) };
  }),
);

const fifth = Math.floor(features.rows / 5);
const fittedOn = (rows: number[]): Predictions =>
  predict(fit(takeRows(features, rows), takeValues(labels, rows), target), features);
const fits = range(24).map(() => fittedOn(range(fifth).filter(() => random() < 0.8)));

function on(start: number, size: number, champion: Predictions, challenger: Predictions): Contest {
  const [old, fresh] = [champion, challenger].map((model) => slicePredictions(model, start, start + size));
  return { metric, target, labels: labels.subarray(start, start + size), champion: old, challenger: fresh };
}

console.log("bike_sharing: fits on random 80% of the first fifth, against each other and against a fit on recent rows");
console.table(
  [348, 870, 1740, 3480].map((size) => {
    const starts = range(fifth, features.rows - size + 1, 870);
    const equal = starts.flatMap((start) =>
      fits.flatMap((one, i) =>
        [1, fits.length - 1].map((step) => on(start, size, one, fits[(i + step) % fits.length])),
      ),
    );
    const refitted = starts.slice(1).map((start) => on(start, size, fits[0], fittedOn(range(start - fifth, start))));
    return { holdout_rows: size, trials: equal.length, equal: wins(equal), refitted: wins(refitted) };
  }),
);

/**
 * The built-in retrain tries several holdouts. Here each of its fits is only another sample of the champion's rows.
 * Such fits may still differ, so those that do no better over all the later rows are also counted alone.
 */
function retriesWon(stream: Stream): { all: string; no_better: string } {
  const { reference, windows } = cutTimeline(stream.labels.length, DEFAULT_SCHEDULE);
  const models = range(8).map(() => {
    const rows = range(reference.end).filter(() => random() < 0.8);
    return fit(takeRows(stream.features, rows), takeValues(stream.labels, rows), stream.target);
  });
  const later = { start: reference.end, end: stream.labels.length };
  const outputs = models.map((model) => predict(model, stream.features));
  const losses = outputs.map((made) =>
    lossOf(stream.metric, scoreWindow(stream, later, slicePredictions(made, later.start, later.end)) ?? Number.NaN),
  );
  const trials = outputs.flatMap((predictions, i) => {
    return windows.slice(1).map(({ end }, last) => {
      const history: History = {
        ...stream,
        features: sliceFrame(stream.features, 0, end),
        labels: stream.labels.subarray(0, end),
        predictions: slicePredictions(predictions, 0, end),
        reference,
        windows: windows.slice(0, last + 2).map((window, id) => ({ ...window, id, state: "mature" })),
        champion: { origin: "built_in", trained_until: reference.end, serving_since: reference.end, bar: null },
      };
      const rival = (i + 1 + (last % (models.length - 1))) % models.length;
      const tried = challenge(history, {}, () => ({ model: models[rival], rows: 0 }));
      return { won: "judgement" in tried && tried.judgement.decision !== "reject", better: losses[rival] < losses[i] };
    });
  });
  const count = (some: typeof trials): string => `${some.filter(({ won }) => won).length} of ${some.length}`;
  return { all: count(trials), no_better: count(trials.filter(({ better }) => !better)) };
}

console.log("Wins of another fit on the champion's rows, over all the holdouts of a built-in retrain");
for (const name of ["bike_sharing", "electricity", "air_quality", "bank_marketing"] as const)
  console.log(name, retriesWon(await loadStream(process.argv[2], name)));
// These rows are ordered in space, so one region can fill a whole holdout.
for (const name of ["california", "california, MedInc", "california, AUC, reversed"])
  console.log(name, retriesWon(await { ...SEEN, ...UNSEEN }[name].load(process.argv[2])));
