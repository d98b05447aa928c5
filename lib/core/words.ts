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
