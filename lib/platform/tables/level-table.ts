/** Gives each distinct text a code, finding it by its 64-bit hash, so that only a new text becomes a string. */
export class LevelTable {
  readonly levels: string[] = [];
  private readonly codeOfLevel = new Map<string, number>();
  /** Three numbers a slot: the hash's halves, and the code plus two. Zero marks a free slot. */
  private slots = new Int32Array(3 * 256);
  private used = 0;

  /** `clean` may give two texts the same level, or none. */
  constructor(private readonly clean: (text: string) => string | null) {}

  encode(hashes: Int32Array, textAt: (row: number) => string | null, codes: Int32Array): void {
    let { slots } = this;
    let mask = slots.length / 3 - 1;
    for (let row = 0; row < codes.length; row++) {
      const low = hashes[2 * row];
      const high = hashes[2 * row + 1];
      let slot = low & mask;
      while (slots[3 * slot + 2] !== 0 && (slots[3 * slot] !== low || slots[3 * slot + 1] !== high)) {
        slot = (slot + 1) & mask;
      }
      if (slots[3 * slot + 2] !== 0) {
        codes[row] = slots[3 * slot + 2] - 2;
        continue;
      }
      codes[row] = this.codeOf(textAt(row));
      slots.set([low, high, codes[row] + 2], 3 * slot);
      if (4 * ++this.used > mask) {
        slots = this.grow();
        mask = slots.length / 3 - 1;
      }
    }
  }

  private codeOf(text: string | null): number {
    const level = text === null ? null : this.clean(text);
    if (level === null) return -1;
    const code = this.codeOfLevel.get(level) ?? this.levels.push(level) - 1;
    this.codeOfLevel.set(level, code);
    return code;
  }

  private grow(): Int32Array<ArrayBuffer> {
    const old = this.slots;
    const slots = new Int32Array(4 * old.length);
    const mask = slots.length / 3 - 1;
    for (let at = 0; at < old.length; at += 3) {
      if (old[at + 2] === 0) continue;
      let slot = old[at] & mask;
      while (slots[3 * slot + 2] !== 0) slot = (slot + 1) & mask;
      for (let part = 0; part < 3; part++) slots[3 * slot + part] = old[at + part];
    }
    this.slots = slots;
    return slots;
  }
}
