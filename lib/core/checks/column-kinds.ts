import { rollup } from "d3-array";
import { isPhrase, UNSPACED_CHARACTER } from "@/lib/core/words";
import type { Measure } from "./profile";
import type { ColumnType } from "./report";

// What a column is, told from its first values that are not missing.

const LEAST_VALUES = 20;
const ID_NAME = /(^|[^a-zA-Z])(id|ID|Id|index|key)$|[a-z](Id|ID)$/;
/** Seven words, or eight characters of a script that has no spaces. Names of categories are seldom as long. */
const SENTENCE = new RegExp(String.raw`^(\S+\s+){6}\S|${UNSPACED_CHARACTER.source}{8}`, "u");
/** Of a category, in characters. */
const LONGEST_NAME = 200;
const WORDS_NAME = /(?<![a-z])(message|prompt|query|question|comment|text|utterance|search)s?$/i;
const SPOKEN = /\b(I|my|me|you|your|please)\b(?!\/)|[?？]$/i;
const LEAST_SPOKEN = 3;
/** Of the rows. People keep finding new ways to say a thing, and a list of categories is soon seen whole. */
const LEAST_SAID_ONCE = 0.1;
/** Short of all, since a repeated row repeats its id. */
const DISTINCT_SHARE = 0.95;

/** Whole numbers that do not repeat, as hours do, and that count up by one or have a name such as `user_id`. */
export function isRowCounter(name: string, values: number[]): boolean {
  if (values.length < 2 || !values.every(Number.isInteger) || !areDistinct(values)) return false;
  const steps = values.filter((value, i) => i === 0 || value === values[i - 1] + 1).length;
  return ID_NAME.test(name) || (values.length >= LEAST_VALUES && steps >= DISTINCT_SHARE * values.length);
}

export function isIdentifierText(values: string[]): boolean {
  return values.length >= LEAST_VALUES && areDistinct(values) && !isFreeText(values);
}

function areDistinct(values: unknown[]): boolean {
  return new Set(values).size >= DISTINCT_SHARE * values.length;
}

/** Several words, and seldom the same ones. */
export function isFreeText(values: string[]): boolean {
  if (values.length < LEAST_VALUES || new Set(values).size < values.length / 2) return false;
  return values.filter((text) => text.split(" ", 3).length === 3).length >= values.length / 2;
}

/** Free text, also in a script that has no spaces; or many sentences, however often each comes again; or any documents. */
export function isProse(values: string[]): boolean {
  if (isFreeText(values)) return true;
  const distinct = [...new Set(values)];
  const sentences = distinct.filter((text) => SENTENCE.test(text));
  const documents = sentences.filter(({ length }) => length > LONGEST_NAME);
  return sentences.length >= Math.max(LEAST_VALUES, distinct.length / 2) || documents.length > distinct.length / 2;
}

/** What people type, though it is short and comes again. Its name, its voice or its variety tells it from categories. */
export function isTyped(name: string, values: string[]): boolean {
  const counts = rollup(
    values,
    ({ length }) => length,
    (text) => text,
  );
  const distinct = [...counts.keys()];
  const spaced = distinct.filter((text) => text.includes(" ") || isPhrase(text));
  if (WORDS_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_")) && 2 * spaced.length > distinct.length) return true;
  // Places, people and products have their words in capitals.
  const phrases = distinct.filter((text) => isPhrase(text) && !/\s\p{Lu}\p{L}/u.test(text));
  if (2 * phrases.length < distinct.length) return false;
  const spoken = phrases.filter((text) => SPOKEN.test(text)).length;
  const once = phrases.filter((text) => counts.get(text) === 1).length;
  return (
    spoken >= Math.max(LEAST_SPOKEN, phrases.length / 3) ||
    once >= Math.max(LEAST_VALUES, LEAST_SAID_ONCE * values.length)
  );
}

/** The columns that are watched, but that the built-in learner cannot read. */
export function unlearnedAmong(columns: { name: string; type: ColumnType }[]): string[] {
  return columns.filter(({ type }) => type === "text" || type === "embedding").map(({ name }) => name);
}

/** Headers that differ only in letter case, padding or the way an accent is stored name the same column. */
export function nameKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}

export function measureFor(type: ColumnType, freeText: boolean): Measure {
  if (type === "categorical") return freeText ? "lengths" : "categories";
  return (
    { numeric: "numbers", text: "lengths", embedding: "vectors", time: "presence", identifier: "presence" } as const
  )[type];
}
