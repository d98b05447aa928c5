import { mean, range, rank } from "d3-array";
import { type Neighbours, nearestNeighbours, type Vectors } from "./neighbours";

const NEAREST = 15;
/** The rows from which those are chosen. */
const CANDIDATES = 40;
/** The nearest rows that tell how dense a place is. */
const LOCAL = 8;
/** The weight of a path of two steps, beside that of one. */
const SECOND_STEP = 2;
export const LINKS = 30;

/** For each row, `LINKS` other rows and their weights, heaviest first. A row's squared weights sum to 1. */
export interface Graph {
  count: number;
  rows: Int32Array;
  weights: Float32Array;
  /** How likely each row is to be of a new topic, by its place alone. An average row has 1. */
  priors: Float64Array;
}

/**
 * Links each row to its neighbours and to theirs. One near neighbour may share only a turn of phrase, but rows that
 * many paths join share a topic. Weights go by rank, so they mean the same whatever made the vectors.
 */
export function linkNeighbours(vectors: Vectors, referenceRows: number): Graph {
  const { count } = vectors;
  // The more the reference outnumbers the window, the smaller a new topic is beside the old, and the sparser its place.
  const towardSparse = Math.max(0, 1 - (count - referenceRows) / referenceRows);
  const steps = Array.from({ length: count }, (): { to: number; weight: number }[] => []);
  const degrees = new Float64Array(count);
  const candidates = nearestNeighbours(vectors, CANDIDATES);
  for (const [row, rows] of discountingHubs(candidates, towardSparse).entries()) {
    for (const [place, other] of rows.entries()) {
      const weight = 1 / (place + 2);
      steps[row].push({ to: other, weight });
      steps[other].push({ to: row, weight });
      degrees[row] += weight;
      degrees[other] += weight;
    }
  }

  const reach = new Float32Array(count);
  // A row that many paths pass says little, so it counts for less.
  const damping = degrees.map((degree) => 1 / Math.sqrt(degree));
  const similaritiesTo = (row: number): Float32Array => {
    reach.fill(0);
    for (const first of steps[row]) {
      reach[first.to] += first.weight * damping[first.to];
      const onward = (SECOND_STEP * first.weight) / degrees[first.to];
      for (const { to, weight } of steps[first.to]) reach[to] += onward * weight * damping[to];
    }
    return reach;
  };
  const byDensity = rank(candidates.map(({ similarities }) => similarities[LOCAL - 1]));
  const priors = byDensity.map((sparser) => 1 + towardSparse * (1 - (2 * sparser) / count));
  const graph = { count, rows: new Int32Array(count * LINKS), weights: new Float32Array(count * LINKS), priors };
  for (const [row, { rows, similarities }] of nearestNeighbours({ count, similaritiesTo }, LINKS).entries()) {
    const length = Math.hypot(...similarities);
    graph.rows.set(rows, row * LINKS);
    graph.weights.set(
      similarities.map((weight) => weight / length),
      row * LINKS,
    );
  }
  return graph;
}

/**
 * In many dimensions a few rows are near to everything, and crowd out a small topic's own. So a candidate counts by how
 * much nearer it is than its own neighbours are to it (cross-domain similarity local scaling).
 */
function discountingHubs(candidates: Neighbours[], strength: number): number[][] {
  const usual = candidates.map(({ similarities }) => mean(similarities.subarray(0, LOCAL)) as number);
  return candidates.map(({ rows, similarities }) => {
    const margins = similarities.map((similarity, at) => similarity - strength * usual[rows[at]]);
    const best = range(rows.length).sort((a, b) => margins[b] - margins[a]);
    return best.slice(0, NEAREST).map((at) => rows[at]);
  });
}
