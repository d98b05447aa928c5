import { curveMonotoneY, line } from "d3-shape";
import type { Entry } from "./entries";

/** The pen's way from one entry to the next. Both axes run from 0 to 1, so that it stretches to its note's height. */
export interface Trace {
  /** Where the pen stops, across the sheet, from first to last. */
  stops: number[];
  /** No two strokes of a real pen are alike. */
  seed: number;
}

/** The share of each swing's time that the pen first rests, so that a stop can be told from a crossing. */
const REST = 0.2;
const DAMPING = 5.2;
const FREQUENCY = 2.6 * Math.PI;
const FULL_SWING = 0.2;
const TREMOR = 0.0007;
const POINTS_PER_SWING = 32;

/** A run has no lanes before its first event, nor ever if it failed before that. */
export function laneCentre(lane: number, laneCount: number): number {
  return (lane + 0.5) / Math.max(1, laneCount);
}

/** The ink below each entry. There is none below the last, and none while the run waits at the gate. */
export function tracesOf(entries: Entry[], laneCount: number): (Trace | null)[] {
  let waiting = false;
  return entries.map(({ event, lane, seq }, index) => {
    if (event.type === "parked" || event.type === "decided") waiting = event.type === "parked";
    const next = entries[index + 1];
    if (!next || waiting) return null;
    return { stops: [lane, ...next.via, next.lane].map((stop) => laneCentre(stop, laneCount)), seed: seq };
  });
}

/** Where the pen is across the sheet, at a share of the way down its trace. */
export function penAt({ stops, seed }: Trace, down: number): number {
  const swings = stops.length - 1;
  const swing = Math.min(Math.floor(down * swings), swings - 1);
  const travelled = settle(Math.max(0, down * swings - swing - REST) / (1 - REST));
  const distance = stops[swing + 1] - stops[swing];
  // However long the swing, it must not overshoot so far as to seem to reach another lane.
  const overshoot = Math.max(0, travelled - 1) * Math.sign(distance) * Math.min(Math.abs(distance), FULL_SWING);
  const tremor = Math.sin(Math.PI * down) * (Math.sin(23 * down + seed) + Math.sin(41 * down + 2 * seed));
  return stops[swing] + distance * Math.min(1, travelled) + overshoot + TREMOR * tremor;
}

/** A galvanometer's answer to a step: it overshoots a little and settles, here exactly by the end. */
function settle(time: number): number {
  const ringing = Math.cos(FREQUENCY * time) + (DAMPING / FREQUENCY) * Math.sin(FREQUENCY * time);
  return 1 - Math.exp(-DAMPING * time) * ringing * (1 - time ** 4);
}

/** The SVG path of a trace, as far down as the pen has come. */
export function inkOf(trace: Trace, reached: number): string {
  const count = POINTS_PER_SWING * (trace.stops.length - 1);
  const downs = Array.from({ length: Math.ceil(reached * count) }, (_, point) => point / count);
  const draw = line<number>(
    (down) => penAt(trace, down),
    (down) => down,
  );
  return draw.curve(curveMonotoneY).digits(4)([...downs, reached]) ?? "";
}

/** The wider stretch of paper that the pen leaves blank. A narrow sheet has no margin, so notes are written there. */
export function blankBeside(stops: number[]): { from: number; to: number } {
  const [left, right] = [Math.min(...stops), Math.max(...stops)];
  return left > 1 - right ? { from: 0, to: left } : { from: right, to: 1 };
}
