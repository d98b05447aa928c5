import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareTexts } from "@/lib/core/checks/content";
import { seededRandom } from "@/lib/core/random";
import { testNeighbours } from "@/lib/core/text/clusters";
import { vectorsOfEmbeddings } from "@/lib/core/text/embeddings";
import { linkNeighbours } from "@/lib/core/text/graph";
import { nearestNeighbours } from "@/lib/core/text/neighbours";
import { vectorsOfTexts } from "@/lib/core/text/text-vectors";
import { tellingWords } from "@/lib/core/text/words";
import { messages } from "@/tests/support/messages";

test("a text's nearest neighbour on the other side shares its rare words", () => {
  const texts = ["where is my card", "what is the exchange rate", "my card is lost", "is the exchange rate fair"];
  const found = nearestNeighbours(vectorsOfTexts(texts), 1, { of: [2, 3], among: [0, 1] });
  expect(found.map(({ rows }) => rows[0])).toEqual([0, 1]);
});

test("copies of one text find their neighbours on both sides alike", () => {
  const found = nearestNeighbours(vectorsOfTexts(Array(400).fill("hello there")), 5).flatMap(({ rows }) => [...rows]);
  expect(found.filter((row) => row < 200).length / found.length).toBeCloseTo(0.5, 1);
});

test("telling words are common inside and rare outside", () => {
  const outside = Array.from({ length: 50 }, (_, i) => `is my card number ${i} blocked`);
  expect(tellingWords(["is my pin blocked", "my PIN is wrong", "my pin, Ada"], outside)).toEqual(["pin"]);
});

test("embeddings' cosines are right, whatever their count, length and scale", async () => {
  const number = fc.integer({ min: -1000, max: 1000 }).filter(Boolean);
  const tables = fc
    .integer({ min: 2, max: 40 })
    .chain((width) =>
      fc.array(fc.array(number, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 15 }),
    );
  const cosine = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0) / Math.hypot(...a) / Math.hypot(...b);
  const property = fc.property(tables, (rows) => {
    const { similaritiesTo } = vectorsOfEmbeddings(rows.map((row) => Float32Array.from(row)));
    return rows.every((row, i) => rows.every((other, j) => Math.abs(similaritiesTo(i)[j] - cosine(row, other)) < 0.02));
  });
  await fc.assert(property, { seed: 1 });
});

test("with no change, p-values are spread evenly, though many texts are copies", () => {
  const pValues = Array.from({ length: 60 }, (_, seed) => {
    const [pool, random] = [messages(30, seed / 7), seededRandom(seed / 61)];
    const texts = Array.from({ length: 120 }, () => pool[Math.floor(random() ** 2 * pool.length)].message);
    return testNeighbours(linkNeighbours(vectorsOfTexts(texts), 80), 80, 200);
  });
  expect(pValues.filter((p) => p <= 0.05).length).toBeLessThanOrEqual(8);
  expect(pValues.filter((p) => p <= 0.5).length).toBeGreaterThan(20);
});

test("texts in memory are compared on bounded samples, and a new cluster's rows count from 1", () => {
  const [reference, current] = [messages(100, 1), messages(1500, 2, 0.3)].map((rows) =>
    rows.map(({ message }) => message),
  );
  const { sampled, clusters } = compareTexts(reference, current);
  expect(sampled).toEqual({ reference: 100, current: 1000 });
  expect(clusters[0].rows.filter((row) => row <= 450).length).toBeGreaterThan(0.6 * clusters[0].rows.length);
  expect(compareTexts(reference, current.slice(0, 10))).toBeNull();
});
