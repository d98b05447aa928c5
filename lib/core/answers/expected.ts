import { tokensOf, wordsAmong } from "./text";

const BOXED = /\\boxed\{((?:[^{}]|\{[^{}]{0,200}\}){0,200})\}/g;
const BRACKETED_VERDICT = /\[(yes|no|true|false)\]/i;
const OPPOSITES = new Map([
  ["yes", "no"],
  ["no", "yes"],
  ["true", "false"],
  ["false", "true"],
]);

/** What an answer itself marks as its result: the last `\boxed{…}`, or a verdict such as `[Yes]`. */
export function markedAnswer(text: string): string | undefined {
  return lastBoxed(text) ?? text.match(BRACKETED_VERDICT)?.[1];
}

/**
 * Whether an answer gives the expected one, whatever its case, punctuation and formatting. A boxed result must equal
 * it, a yes or no must be the answer's verdict, and anything else must appear as whole words.
 */
export function givesExpected(answer: string, expected: string): boolean {
  const wanted = canonical(markedAnswer(expected) ?? expected);
  if (!wanted) return answer.includes(expected);
  const boxed = lastBoxed(answer);
  if (boxed !== undefined || lastBoxed(expected) !== undefined) return canonical(boxed ?? answer) === wanted;
  const opposite = OPPOSITES.get(wanted);
  if (!opposite) return ` ${canonical(answer)} `.includes(` ${wanted} `);
  // "No" is also an everyday word ("it has no divisors, so yes"), and so it gives way to a "yes".
  const verdicts = wordsAmong(tokensOf(answer)).filter((word) => word === wanted || word === opposite);
  return (verdicts.includes("yes") ? "yes" : verdicts[0]) === wanted;
}

/** Lower-cased words. Numbers keep their sign, and lose their thousands' commas and trailing zeros. */
export function canonical(text: string): string {
  const signed = text.replace(/(?<![\p{L}\p{N}-])[-−](?=\d)/gu, " minus ").replaceAll("\\text", "");
  return wordsAmong(tokensOf(signed))
    .map((word) => (/^\d/.test(word) ? word.replace(/,(?=\d{3}\b)/g, "").replace(/^(\d+)\.0+$/, "$1") : word))
    .join(" ")
    .replace(/\bminus (?=\d)/g, "-");
}

function lastBoxed(text: string): string | undefined {
  return [...text.matchAll(BOXED)].at(-1)?.[1];
}
