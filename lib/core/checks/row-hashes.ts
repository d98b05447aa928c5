import type { Column } from "@/lib/core/frame";

const MULTIPLIER = 0x9e3779b1 | 0;
const MOST_ROWS_COMPARED = 50_000;

/** A hash of each row, built a column at a time, to count the rows that repeat. */
export class RowHashes {
  private readonly hashes: Int32Array;

  constructor(rows: number) {
    this.hashes = new Int32Array(rows);
  }

  mix(column: Column): void {
    const { hashes } = this;
    if (column.kind === "categorical") {
      const { codes } = column;
      for (let row = 0; row < hashes.length; row++) hashes[row] = stir(hashes[row] ^ codes[row]);
      return;
    }
    const halves = new Int32Array(column.values.buffer, column.values.byteOffset, 2 * hashes.length);
    for (let row = 0; row < hashes.length; row++) {
      hashes[row] = stir(stir(hashes[row] ^ halves[2 * row + 1]) ^ halves[2 * row]);
    }
  }

  /** In a large table only the rows with some of the hashes are compared, which keeps every copy of those rows. */
  repeatedShare(): number {
    const { hashes } = this;
    const highest = 2 ** 32 * Math.min(1, MOST_ROWS_COMPARED / hashes.length);
    const seen = new Set<number>();
    let kept = 0;
    for (let row = 0; row < hashes.length; row++) {
      if (stir(hashes[row] + 1) >>> 0 >= highest) continue;
      kept++;
      seen.add(hashes[row]);
    }
    // Too few distinct rows to sample by hash: each must repeat many times.
    if (highest < 2 ** 32 && seen.size < MOST_ROWS_COMPARED / 100) return 1;
    return kept === 0 ? 0 : 1 - seen.size / kept;
  }
}

function stir(hash: number): number {
  const product = Math.imul(hash, MULTIPLIER);
  return product ^ (product >>> 15);
}
