import { range, sum } from "d3-array";
import { seededRandom } from "@/lib/core/random";
import { type Graph, LINKS } from "./graph";

// A graph's rows are the reference's, and then from `firstCurrent` on the current ones.

/** How much likelier a new row's neighbours are to be current, as a log of odds for each unit of weight. */
const TILT = 3;
/** The share of current rows that are taken to be new, before their neighbours are seen. */
const NEW_SHARE = 0.02;
/** Dealing stops once this many deals have done as well, since the p-value is then plainly large (Besag and Clifford). */
const ENOUGH_AS_HIGH = 20;
/** The likelihood ratio from which a row is at the heart of a cluster. */
const LEAST_RATIO = 10;
/** The share of a row's weight that must lead to a cluster's heart, for the row to belong to it. */
const LEAST_PULL = 0.3;
const LEAST_SHARED = LINKS / 3;
const MOST_CLUSTERS = 3;

/**
 * The p-value of "some current rows keep to themselves". Each current row has a likelihood ratio, for lying in a
 * cluster of current rows against lying anywhere. The statistic is the log-likelihood that some rows do, so that several
 * faint clusters add up. It is set against the same with the sides dealt at random, at most `deals` times. The graph
 * knows no row's side, so the test is exact.
 */
export function testNeighbours(graph: Graph, firstCurrent: number, deals: number): number {
  const ratioOf = ratiosIn(graph, firstCurrent);
  const order = Int32Array.from(range(graph.count));
  const isCurrent = new Uint8Array(graph.count);
  const total = (): number => {
    let evidence = 0;
    isCurrent.fill(0);
    for (let i = firstCurrent; i < order.length; i++) isCurrent[order[i]] = 1;
    for (let i = firstCurrent; i < order.length; i++)
      evidence += Math.log1p(NEW_SHARE * graph.priors[order[i]] * (ratioOf(order[i], isCurrent) - 1));
    return evidence;
  };
  const [seen, random] = [total(), seededRandom(2)];
  let asHigh = 0;
  for (let deal = 1; deal <= deals; deal++) {
    for (let i = order.length - 1; i >= firstCurrent; i--) {
      const other = Math.floor(random() * (i + 1));
      const row = order[other];
      order[other] = order[i];
      order[i] = row;
    }
    if (total() >= seen && ++asHigh === ENOUGH_AS_HIGH) return asHigh / deal;
  }
  return (asHigh + 1) / (deals + 1);
}

function ratiosIn({ count, rows, weights }: Graph, firstCurrent: number): (row: number, sides: Uint8Array) => number {
  const share = 1 - firstCurrent / count;
  const byChance = new Float64Array(count);
  for (let at = 0; at < weights.length; at++)
    byChance[Math.floor(at / LINKS)] += Math.log(1 - share + share * Math.exp(TILT * weights[at]));
  return (row, isCurrent) => {
    let toCurrent = 0;
    for (let at = row * LINKS, end = at + LINKS; at < end; at++) toCurrent += weights[at] * isCurrent[rows[at]];
    return Math.exp(TILT * toCurrent - byChance[row]);
  };
}

/** Where the current rows gather, the surest place first. Each cluster has its rows of both sides, the most typical first. */
export function findClusters(graph: Graph, firstCurrent: number): number[][] {
  const ratioOf = ratiosIn(graph, firstCurrent);
  const isCurrent = new Uint8Array(graph.count).fill(1, firstCurrent);
  const ratios = range(graph.count).map((row) => isCurrent[row] * ratioOf(row, isCurrent));
  // Where the reference is the smaller side, no ratio can be large.
  const least = Math.min(LEAST_RATIO, Math.sqrt(Math.max(...ratios)), Math.max(...ratios));
  const evidence = (rows: number[]): number => sum(rows, (row) => ratios[row]);
  const likely = range(firstCurrent, graph.count).filter((row) => ratios[row] >= least);
  const seeds = joinedAmong(graph, new Set(likely))
    .sort((a, b) => evidence(b) - evidence(a))
    // By chance, all the current rows together have as much evidence as there are rows.
    .filter((heart, rank) => rank === 0 || evidence(heart) >= graph.count - firstCurrent)
    .slice(0, MOST_CLUSTERS);

  const hearts = grown(graph, seeds, likely);
  const taken = new Set(hearts.flat());
  return hearts.map((rows) => {
    const heart = new Set(rows);
    const pulls = range(graph.count).map((row) => pullOf(graph, row, heart));
    const around = range(graph.count).filter((row) => pulls[row] >= LEAST_PULL && !taken.has(row));
    for (const row of around) taken.add(row);
    return [...rows, ...around].sort((a, b) => pulls[b] - pulls[a]);
  });
}

/** In a large cluster few rows share their neighbours. So each other likely row follows its strongest links to a seed. */
function grown({ rows }: Graph, seeds: number[][], likely: number[]): number[][] {
  const seedOf = new Map(seeds.flatMap((members, seed) => members.map((row) => [row, seed])));
  for (let known = 0; known < seedOf.size;) {
    known = seedOf.size;
    for (const row of likely.filter((each) => !seedOf.has(each))) {
      const near = rows.subarray(row * LINKS, row * LINKS + LEAST_SHARED).find((other) => seedOf.has(other));
      if (near !== undefined) seedOf.set(row, seedOf.get(near) as number);
    }
  }
  return seeds.map((_, seed) => likely.filter((row) => seedOf.get(row) === seed));
}

function linksOf(row: number): number[] {
  return range(row * LINKS, (row + 1) * LINKS);
}

function pullOf({ rows, weights }: Graph, row: number, heart: Set<number>): number {
  const links = linksOf(row);
  return sum(links, (at) => (heart.has(rows[at]) ? weights[at] : 0)) / sum(links, (at) => weights[at]);
}

/** Groups rows that are linked and share neighbours, so that one row with a word of each topic does not join two. */
function joinedAmong({ rows }: Graph, left: Set<number>): number[][] {
  const linked = (row: number): Int32Array => rows.subarray(row * LINKS, (row + 1) * LINKS);
  const shared = (a: number, b: number): number => linked(a).filter((row) => linked(b).includes(row)).length;
  const groups: number[][] = [];
  for (const first of left) {
    const group = [first];
    left.delete(first);
    for (const row of group)
      for (const other of linked(row))
        if (left.has(other) && shared(row, other) >= LEAST_SHARED && left.delete(other)) group.push(other);
    groups.push(group);
  }
  return groups;
}
