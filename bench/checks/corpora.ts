import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { range, rollup, sum } from "d3-array";
import { csvParse } from "d3-dsv";
import { hashOf } from "@/lib/core/answers/text";
import { seededRandom } from "@/lib/core/random";
import { wordsOf } from "@/lib/core/text/words";

const HASHED_DIMENSIONS = 384;
const LSA = { dimensions: 128, rounds: 4 };

export const isOdd = (_: unknown, index: number): boolean => index % 2 === 1;

/** Texts whose topics are known. */
export const CORPORA: Record<string, (folder: string) => { text: string; topic: string }[]> = {
  // The defaults were chosen on the even rows.
  banking77: (folder) =>
    ["train", "test"]
      .flatMap((part) => csvParse<"text" | "category">(readFileSync(join(folder, "banking77", `${part}.csv`), "utf8")))
      .filter(isOdd)
      .map(({ text, category }) => ({ text, topic: category })),
  answers: (folder) =>
    readdirSync(join(folder, "llm_samples"))
      .flatMap((file) =>
        readFileSync(join(folder, "llm_samples", file), "utf8")
          .trim()
          .split("\n"),
      )
      .map((line) => JSON.parse(line) as { answer: string; prompt: string })
      .map(({ answer, prompt }) => ({ text: answer, topic: prompt })),
};

/** Ways to write texts as cells. The vectors know no more than the spelling does, as a trained model's would. */
export const FORMS: Record<string, (texts: string[]) => string[]> = {
  text: (texts) => texts,
  hashed: (texts) => weighWords(texts).map((words) => asCell(hashed(words))),
  lsa: (texts) => latent(weighWords(texts)).map(asCell),
};

type Weighed = { word: string; weight: number }[];

/** TF-IDF. */
function weighWords(texts: string[]): Weighed[] {
  const words = texts.map(wordsOf);
  const textsWith = rollup(
    words.flatMap((own) => [...new Set(own)]),
    ({ length }) => length,
    (word) => word,
  );
  return words.map((own) => own.map((word) => ({ word, weight: Math.log(texts.length / (textsWith.get(word) ?? 1)) })));
}

function hashed(words: Weighed): number[] {
  const vector = new Array<number>(HASHED_DIMENSIONS).fill(0);
  for (const { word, weight } of words)
    for (const hash of [1, 2, 3].map((salt) => hashOf(`${salt}${word}`)))
      vector[(hash >>> 8) % HASHED_DIMENSIONS] += hash >>> 31 ? weight : -weight;
  return vector;
}

/** Latent semantic analysis: each text along the main axes of them all, which subspace iteration finds. */
function latent(texts: Weighed[]): number[][] {
  const ids = new Map<string, number>();
  const rows = texts.map((words) => {
    const length = Math.sqrt(sum(words, ({ weight }) => weight ** 2));
    return words.map(({ word, weight }) => ({ id: ids.getOrInsert(word, ids.size), weight: weight / length }));
  });
  const along = (axis: Float64Array, row: (typeof rows)[number]): number =>
    row.reduce((total, { id, weight }) => total + weight * axis[id], 0);
  const random = seededRandom(5);
  let axes = range(LSA.dimensions).map(
    (): Float64Array => Float64Array.from({ length: ids.size }, () => random() - 0.5),
  );
  for (let round = 0; round < LSA.rounds; round++) {
    const turned = axes.map((axis) => {
      const next = new Float64Array(ids.size);
      for (const row of rows) {
        const place = along(axis, row);
        for (const { id, weight } of row) next[id] += place * weight;
      }
      return next;
    });
    axes = orthonormal(turned);
  }
  return rows.map((row) => axes.map((axis) => along(axis, row)));
}

function orthonormal(axes: Float64Array[]): Float64Array[] {
  const done: Float64Array[] = [];
  for (const axis of axes) {
    for (const earlier of done) {
      let shared = 0;
      for (let i = 0; i < axis.length; i++) shared += axis[i] * earlier[i];
      for (let i = 0; i < axis.length; i++) axis[i] -= shared * earlier[i];
    }
    const length = Math.sqrt(sum(axis, (value) => value ** 2));
    done.push(axis.map((value) => value / length));
  }
  return done;
}

function asCell(vector: number[]): string {
  const norm = Math.hypot(...vector) || 1;
  return JSON.stringify(vector.map((value) => Number((value / norm).toFixed(4))));
}
