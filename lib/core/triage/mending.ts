// Harm that stays brings a trial with every window, and sooner or later one of them gains by chance.
// These tell a gain that answers the harm from one that only comes beside it.
import type { Judgement } from "@/lib/core/gate/judge";
import { lossOf } from "@/lib/core/metrics/catalogue";
import type { Harm, LostClass, Trial } from "./evidence";
import { BEYOND_CHANCE, errorOfEstimate, MATERIAL, shareOfLoss } from "./shortfall";

type Gain = Pick<Trial, "metric" | "before" | "gain">;

/** Of the way back to the bar. */
const LEAST_MENDED = 1 / 3;

export function mendsHarm({ metric, before, gain }: Gain, { expected }: Harm): boolean {
  if (!gain || before === null) return false;
  return gain.value >= LEAST_MENDED * (lossOf(metric, before) - lossOf(metric, expected));
}

export function findsClassAgain({ champion, challenger }: Judgement, lost: LostClass): boolean {
  const [before, after] = [champion, challenger].map(
    ({ classes }) => classes.find(({ name }) => name === lost.name)?.recall ?? 0,
  );
  return after - before > LEAST_MENDED * Math.max(0, lost.bar_recall - before);
}

/** Worth having whatever it mends, however many trials came before it. */
export function isBeyondDoubt({ metric, before, gain }: Gain): boolean {
  if (!gain || before === null) return false;
  return shareOfLoss(metric, gain.value - BEYOND_CHANCE * errorOfEstimate(gain), before) >= MATERIAL;
}
