import { greatest, mean, median, quantile, range, shuffler, sum } from "d3-array";
import type { Comparison } from "@/lib/core/checks/compare";
import { type Content, type Shapes, widthOf } from "@/lib/core/checks/content-sample";
import type { ColumnProfile } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { seededRandom } from "@/lib/core/random";
import { rankSum } from "@/lib/core/statistics/rank-sum";
import { countAtMost, justBelow } from "@/lib/core/statistics/sorted";
import { vectorsOfEmbeddings } from "@/lib/core/text/embeddings";
import { nearestNeighbours } from "@/lib/core/text/neighbours";
import { counted, percent } from "@/lib/core/words";
import { BEYOND_CHANCE, hasRisen, isFarAbove, type Rate, shareOf } from "./usual";
import { fault, note, shown } from "./wording";

// Faults of texts and embeddings. No message quotes a cell, since findings reach channels and the analyst.

const LEAST_ROWS = 20;
const LEAST_RISE = 0.01;
const LEAST_STUCK_SHARE = 0.9;
const LEAST_RESCALING = 1.5;
/** With fewer, any direction has a near neighbour. */
const LEAST_DIMENSIONS = 16;
const MOST_KNOWN = 400;
const MOST_PROBES = 100;
/** Of the way from how near scrambled vectors come to the reference, to how near its own do. */
const LEAST_KINSHIP = 0.08;

export function findInContent(column: Comparison): Finding[] {
  const [before, now] = [column.reference.content, column.current.content];
  if (!before || !now) return [];
  const found = before.shapes && now.shapes ? findMisshapen(column, before.shapes, now.shapes) : [];
  if (found.some(({ severity }) => severity === "broken")) return found;
  if (Math.min(before.rows.length, now.rows.length) < LEAST_ROWS) return found;
  // One fault can look like several, so the likeliest reading speaks alone.
  const other =
    findRepeated(column.name, before, now) ?? findOtherModel(column.name, before, now) ?? findRescaled(column);
  return other ? [other, ...found] : found;
}

/** A model cannot give such vectors, so a few are a note and a hundredth is a fault, unless the reference had as many. */
function findMisshapen({ name, reference, current }: Comparison, before: Shapes, now: Shapes): Finding[] {
  const width = widthOf(before);
  if (width === 0) return [];
  const others = ({ dimensions }: Shapes): [number, number][] => [...dimensions].filter(([each]) => each !== width);
  const signs: [Finding["kind"], (shapes: Shapes) => number, string][] = [
    [
      "type_change",
      (shapes) => sum(others(shapes), ([, count]) => count),
      `vectors of ${counted(greatest(others(now), ([, count]) => count)?.[0] ?? 0, "dimension")}, and the reference's have ${width.toLocaleString("en-US")}. Did the embedding model change?`,
    ],
    ["type_change", ({ unread }) => unread, "cells that are not lists of finite numbers. Those cells are left out."],
    ["sentinel_value", ({ zeros }) => zeros, "vectors that are all zeros. Did calls to the embedding model fail?"],
  ];
  return signs.flatMap(([kind, countIn, what]) => {
    const was: Rate = [countIn(before), reference.rows];
    const is: Rate = [countIn(now), current.rows];
    if (is[0] === 0) return [];
    const message = `In ${counted(is[0], "row")} (${percent(shareOf(is))}), \`${name}\` has ${what}`;
    const isLarge = shareOf(is) >= Math.min(2 * shareOf(was), (1 + shareOf(was)) / 2) + LEAST_RISE;
    if (isLarge && (was[0] === 0 || hasRisen(was, is))) return fault(kind, name, message, shareOf(is));
    return was[0] === 0 ? note(kind, name, message) : [];
  });
}

function findRepeated(name: string, before: Content, now: Content): Finding | null {
  if (now.commonest < LEAST_STUCK_SHARE || before.commonest > LEAST_STUCK_SHARE / 2) return null;
  const message = `\`${name}\` has the same ${now.texts ? "text" : "vector"} in ${percent(now.commonest)} of its rows. Is a default filling it?`;
  return fault("stuck_value", name, message, now.commonest);
}

/** New topics still lie in the space that the reference's model uses. Another model's vectors fit it no better than scrambled ones. */
function findOtherModel(name: string, { vectors: before }: Content, { vectors: now }: Content): Finding | null {
  if (!before || !now || before[0].length !== now[0].length || now[0].length < LEAST_DIMENSIONS) return null;
  // A copy would make a row look closer to the reference than any new one can be.
  const known = [...new Map(before.slice(0, MOST_KNOWN).map((row) => [fingerprintOf(row), row])).values()];
  const probes = now.slice(0, MOST_PROBES);
  const shuffle = shuffler(seededRandom(1));
  const scrambled = probes.map((row) => shuffle(row.slice()));
  const vectors = vectorsOfEmbeddings([...known, ...probes, ...scrambled]);
  const nearest = nearestNeighbours(vectors, 1, { among: range(known.length) }).map(
    ({ similarities }) => similarities[0],
  );
  const [own, seen, byChance] = [known, probes, scrambled].map(({ length }) =>
    Float64Array.from(nearest.splice(0, length)).sort(),
  );
  // Vectors with no structure look the same when scrambled.
  if (![seen, byChance].every((others) => isBelow(others, own))) return null;
  const [ofOwn, ofSeen, ofChance] = [own, seen, byChance].map((cosines) => median(cosines) as number);
  // Two models that each keep to a narrow cone may lean toward each other by luck, in all their rows at once.
  const luck = (3 * narrownessOf(known) * narrownessOf(probes)) / Math.sqrt(now[0].length);
  if (ofSeen - ofChance > LEAST_KINSHIP * (ofOwn - ofChance) + luck) return null;
  const message = `The vectors in \`${name}\` are about as far from the reference's as scrambled ones would be. Did the embedding model change, or the order of its dimensions?`;
  return fault("embedding_change", name, message);
}

/** The length of the mean direction: 1 if all point one way, and near 0 if they point everywhere. */
function narrownessOf(rows: Float32Array[]): number {
  const norms = rows.map((row) => Math.hypot(...row) || 1);
  return Math.hypot(...rows[0].map((_, at) => mean(rows, (row, i) => row[at] / norms[i]) as number));
}

function isBelow(lower: Float64Array, higher: Float64Array): boolean {
  const { auc, p } = rankSum(lower, higher);
  return auc > 0.5 && p < BEYOND_CHANCE;
}

function fingerprintOf(vector: Float32Array): number {
  return vector.reduce((total, value, i) => total + value * Math.sqrt(i + 2), 0);
}

/** Many norms lie well outside nearly all of the reference's. */
function findRescaled({ name, reference, current }: Comparison): Finding | null {
  if (reference.type !== "embedding") return null;
  const normsOf = ({ numbers }: ColumnProfile): Float64Array => numbers?.sorted.filter(Boolean) ?? new Float64Array();
  const [before, now] = [normsOf(reference), normsOf(current)];
  const [low = 0, usual = 0, high = 0] = [0.01, 0.5, 0.99].map((share) => quantile(before, share));
  // Vectors that were all of one norm were made so, and have no room to vary.
  const slack = low === high ? Math.sqrt(LEAST_RESCALING) : LEAST_RESCALING;
  const outside = (norms: Float64Array): Float64Array[] => [
    norms.subarray(0, countAtMost(norms, justBelow(Math.min(low, usual / slack)))),
    norms.subarray(countAtMost(norms, Math.max(high, usual * slack))),
  ];
  const [was, is] = [before, now].map((norms): Rate => [sum(outside(norms), ({ length }) => length), norms.length]);
  const isNowAlike = low * slack < high && now[0] === now.at(-1);
  const isFar = low === high ? isFarAbove(shareOf(was), shareOf(is)) : shareOf(is) >= 0.5;
  if (!isNowAlike && !(isFar && hasRisen(was, is))) return null;
  const moved = isNowAlike ? now : (greatest(outside(now), ({ length }) => length) as Float64Array);
  const share = moved.length / now.length;
  const message = `${percent(share)} of the vectors in \`${name}\` have a norm of about ${shown(median(moved) ?? 0)}, against a usual ${shown(usual)}. Did their scale or normalising change?`;
  return fault("unit_change", name, message, share);
}
