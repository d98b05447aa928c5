import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readStream } from "@/lib/rows/read-stream";
import { temporaryFolder } from "@/tests/support/folders";
import { messages } from "@/tests/support/messages";
import { toCsv } from "@/tests/support/rows";

/** Rows that are written newest first. */
function streamTimedBy(timeOf: (step: number) => unknown) {
  const path = join(temporaryFolder(), "history.csv");
  const steps = Array.from({ length: 500 }, (_, row) => 499 - row);
  writeFileSync(path, toCsv(steps.map((step) => ({ when: timeOf(step), size: step % 7, amount: step + 0.5 }))));
  return readStream({ path, label: "amount", options: { time: "when" } }, { reference_share: 0.2, windows: 4 });
}

test.each([
  ["steps", (step) => step],
  ["decimal years", (step) => 2000 + step / 12],
])("%s put the rows in order, and are neither dates nor a feature", async (_, timeOf) => {
  const { times, labels, features } = await streamTimedBy(timeOf);
  expect([times, labels[0], labels[499]]).toEqual([null, 0.5, 499.5]);
  expect(features.columns.map(({ name }) => name)).toEqual(["size"]);
});

test.each([
  ["days", (step) => new Date(Date.UTC(2020, 0, 1 + step)).toISOString().slice(0, 10), Date.UTC(2020, 0, 2)],
  ["months", (step) => new Date(Date.UTC(2020, step)).toISOString().slice(0, 7), Date.UTC(2020, 1)],
])("%s are the rows' times", async (_, timeOf, second) => {
  expect((await streamTimedBy(timeOf)).times[1]).toBe(second);
});

test("a stream names the text and embeddings that it leaves out", async () => {
  const path = join(temporaryFolder(), "history.json");
  writeFileSync(path, JSON.stringify(messages(300, 1).map((row, i) => ({ ...row, size: i % 7, amount: i + 0.5 }))));
  const { features, unlearned } = await readStream({ path, label: "amount" }, { referenceShare: 0.2, windows: 4 });
  expect([features.columns.map(({ name }) => name), unlearned]).toEqual([["size"], ["message", "vector"]]);
});
