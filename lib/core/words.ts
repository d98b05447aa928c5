/** "1 row", "1,200 rows". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** "0.52%", "90%". */
export function percent(share: number): string {
  return `${share >= 0.1 ? Math.floor(100 * share + 0.5) : Number((100 * share).toPrecision(2))}%`;
}

const READ_FOR_PHRASE = 200;
/** A character of a script that has no spaces. */
export const UNSPACED_CHARACTER = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]/u;
const UNSPACED = new RegExp(`${UNSPACED_CHARACTER.source}{5}`, "u");

/** Whether a cell may be something that a user wrote: three words, or five characters of a script that has no spaces. */
export function isPhrase(cell: string): boolean {
  const start = cell.slice(0, READ_FOR_PHRASE);
  return start.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length >= 3 || UNSPACED.test(start);
}

/** A cell that is out of place, within a message. Messages reach logs and channels, where users' words may not. */
export function strayCell(cell: string): string {
  return isPhrase(cell) ? "a phrase" : `"${shortened(cell, 60)}"`;
}
