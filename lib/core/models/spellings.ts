// A class is stored in one spelling, however it was sent, so that checks, metrics and trainers all see the same one.
import { DriftpenError } from "@/lib/core/errors";
import { isPhrase, shortened } from "@/lib/core/words";
import { classKey, truthOf } from "./classes";

/** The values of a label's or a prediction's column, the commonest first. */
export interface Vocabulary {
  column: string;
  values: { text: string; rows: number /** As `NA` and `?` do. */; mayMeanMissing: boolean }[];
}

/** What a value is stored as. Null is missing. Values that stay as they are have no entry. */
export type Respelling = [from: string, to: string | null][];

/** A value on fewer rows than this may be absent from the other column by chance. */
const TELLING_ROWS = 10;

/** Spells a reference's predictions as its labels, or refuses it if the two speak of different things. */
export function spellReference(sent: [labels: Vocabulary, predictions: Vocabulary]): Respelling[] {
  const [labels, predictions] = sent.map((each) => ({
    ...each,
    values: each.values.filter((value) => isClass(value, sent)),
  }));
  const texts = [...textsOf(labels), ...textsOf(predictions)];
  const keyOf: (text: string) => unknown = areTruths(labels) && areTruths(predictions) ? truthOf : classKey;
  const strangers = (one: Vocabulary, other: Vocabulary): Vocabulary["values"] =>
    one.values.filter(({ text }) => !textsOf(other).some((known) => keyOf(known) === keyOf(text)));
  const [unpredicted, unlabelled] = [strangers(labels, predictions), strangers(predictions, labels)];

  const areApart = unlabelled.length === predictions.values.length || unlabelled.some(({ text }) => isFraction(text));
  const areShifted = [unpredicted, unlabelled].every((values) => values.some(({ rows }) => rows >= TELLING_ROWS));
  const bothSpeak = labels.values.length > 0 && predictions.values.length > 0;
  if (bothSpeak && new Set(texts.map(keyOf)).size > 2 && (areApart || areShifted)) {
    const mend = textsOf(predictions).some(isFraction)
      ? `If \`${predictions.column}\` holds probabilities, name it as columns.score, not columns.prediction.`
      : "Write both with the same names for the classes.";
    throw new DriftpenError(
      "invalid_input",
      `The labels in \`${labels.column}\` are ${listed(textsOf(labels))}, but the predictions in \`${predictions.column}\` are ${listed(textsOf(predictions))}. ${mend}`,
    );
  }
  const spell = (text: string): string | null => {
    const first = texts.find((known) => keyOf(known) === keyOf(text)) ?? null;
    return first !== null && classKey(first) === classKey(text) ? text : first;
  };
  return sent.map((each) => respelling(each, spell));
}

/**
 * Spells a later upload's column as the reference spells that column, or else as the model's classes. Values in another
 * coding are refused: they would all read as wrong, and page someone about a healthy model.
 */
export function spellLike(sent: Vocabulary, classes: string[], reference: Vocabulary[]): Respelling {
  const isKnown = (text: string): boolean => classes.some((name) => classKey(name) === classKey(text));
  const values = sent.values.filter(({ text, mayMeanMissing }) => !mayMeanMissing || isKnown(text));
  const isTruthPair =
    classes.length === 2 &&
    classes.some((name) => truthOf(name) === true) &&
    classes.some((name) => truthOf(name) === false);
  const keyOf = (text: string): unknown =>
    (isTruthPair && !hasThreeSigns(textsOf(sent)) ? truthOf(text) : undefined) ?? classKey(text);
  const own = reference.filter(({ column }) => column === sent.column).flatMap(textsOf);
  const spell = (text: string): string | undefined =>
    own.includes(text) ? text : [...own, ...classes].find((known) => keyOf(known) === keyOf(text));

  const strangers = values.filter(({ text }) => spell(text) === undefined);
  // One new class may come alone where there are many, or where the reference did not show both.
  const shown = new Set(reference.flatMap(textsOf).map(classKey));
  const hasRoom = classes.length > 2 || shown.size < 2;
  const areApart = strangers.length === values.length && strangers.length > Number(hasRoom);
  const areShifted =
    !hasRoom &&
    values.length - strangers.length < 2 &&
    strangers.some(({ text, rows }) => rows >= TELLING_ROWS && Number.isFinite(Number(text)));
  if (areApart || areShifted) {
    throw new DriftpenError(
      "invalid_input",
      `\`${sent.column}\` holds ${textsOf(sent).some(isPhrase) ? "other phrases" : listed(textsOf(sent))}, but the model's classes are ${listed(classes)}. Write it with those names.`,
    );
  }
  return respelling(sent, (text) => (values.some((value) => value.text === text) ? (spell(text) ?? text) : null));
}

/** R writes a missing label as `NA`. Among codes that may be North America, and among many classes `none` may be one. */
function isClass({ text, mayMeanMissing }: Vocabulary["values"][number], sent: Vocabulary[]): boolean {
  if (!mayMeanMissing) return true;
  const others = sent.flatMap(({ values }) =>
    values.filter((value) => !value.mayMeanMissing).map((value) => value.text),
  );
  if (others.length > 1 && others.every((other) => truthOf(other) !== undefined)) return false;
  if (!/^n\/?a$/i.test(text)) return true;
  const isEverywhere = sent.every((each) => each.values.length === 0 || textsOf(each).includes(text));
  return isEverywhere && others.length > 0 && others.every((other) => /^[A-Z]{2,5}$/.test(other));
}

/** Two words for the same side, such as F and N, are two classes. */
function areTruths(vocabulary: Vocabulary): boolean {
  const texts = textsOf(vocabulary);
  const sides = new Set(texts.map(truthOf));
  return (
    !sides.has(undefined) && !hasThreeSigns(texts) && sides.size === Math.min(2, new Set(texts.map(classKey)).size)
  );
}

/** Beside 0, -1 is no way to say "no". */
function hasThreeSigns(texts: string[]): boolean {
  return ["-1", "0"].every((key) => texts.some((text) => classKey(text) === key));
}

function isFraction(text: string): boolean {
  return Number(text) > 0 && Number(text) < 1;
}

function respelling({ values }: Vocabulary, spell: (text: string) => string | null): Respelling {
  return values.map(({ text }): Respelling[number] => [text, spell(text)]).filter(([from, to]) => from !== to);
}

function textsOf({ values }: Vocabulary): string[] {
  return values.map(({ text }) => text);
}

function listed(texts: string[]): string {
  return shortened(texts.map((text) => `"${shortened(text, 40)}"`).join(", "), 120);
}
