import { csvParse, tsvParse } from "d3-dsv";
import { z } from "zod";
import { DriftpenError } from "@/lib/core/errors";
import { parseInput } from "@/lib/core/parse";
import { parseJson, parseLines } from "./lines";
import { Question } from "./probes";

const Item = z.preprocess((item) => (typeof item === "string" ? { prompt: item } : item), Question);

/** Reads a file of questions by its extension. Repeats are merged, so a file of answers serves too. */
export function importQuestions(text: string, file: string): Question[] {
  return mergeQuestions(readItems(text, file));
}

/** Keeps each prompt once, in its first place, with the last answer that is expected of it. */
export function mergeQuestions(questions: Question[]): Question[] {
  const expected = new Map<string, string | undefined>();
  for (const question of questions) expected.set(question.prompt, question.expected ?? expected.get(question.prompt));
  return [...expected].map(([prompt, answer]) => ({ prompt, expected: answer }));
}

function readItems(text: string, file: string): Question[] {
  if (/\.(jsonl|ndjson)$/i.test(file)) return parseLines(Item, text, file);
  if (/\.json$/i.test(file)) return parseInput(z.array(Item), parseJson(text, file), file);
  if (!/\.[ct]sv$/i.test(file)) {
    return parseInput(
      z.array(Item),
      text.split("\n").filter((line) => line.trim()),
      file,
    );
  }
  const rows = (/\.csv$/i.test(file) ? csvParse : tsvParse)(text);
  const [prompt, expected] = [/^(prompt|question)$/i, /^expected/i].map((name) =>
    rows.columns.find((column) => name.test(column.trim())),
  );
  if (!prompt) {
    throw new DriftpenError(
      "invalid_input",
      `${file} needs a column named "prompt". Its first row reads as ${JSON.stringify(rows.columns)}.`,
    );
  }
  const items = rows
    .filter((row) => row[prompt].trim())
    .map((row) => ({ prompt: row[prompt], expected: expected && row[expected] }));
  return parseInput(z.array(Item), items, file);
}
