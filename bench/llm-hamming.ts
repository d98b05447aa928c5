// The rival in bench/llm-drift.ts: MMD with a Hamming kernel on characters (Gao, Liang and Guestrin, 2024).
import { shuffler } from "d3-array";
import { similaritiesOf } from "@/lib/core/answers/kernels";
import type { PromptAnswers } from "@/lib/core/answers/report";
import { SPLITS } from "@/lib/core/answers/splits";
import { seededRandom } from "@/lib/core/random";

/** Answers are cut or padded to this many characters. */
const LENGTH = 1000;

function agreement(a: string, b: string): number {
  let equal = LENGTH - Math.min(LENGTH, Math.max(a.length, b.length));
  for (let i = 0; i < Math.min(LENGTH, a.length, b.length); i++) if (a.charCodeAt(i) === b.charCodeAt(i)) equal++;
  return equal / LENGTH;
}

/** Its p-value comes from the same number of shuffles within prompts. */
export function hammingPValue(prompts: PromptAnswers[]): number {
  const shuffle = shuffler(seededRandom(1));
  const totals = new Float64Array(SPLITS);
  for (const { baseline, current } of prompts) {
    const pool = [...baseline, ...current].map((answer) => answer.trim());
    const gram = Float64Array.from(pool.flatMap((a) => pool.map((b) => agreement(a, b))));
    const order = Uint16Array.from(pool.keys());
    for (let split = 0; split < SPLITS; split++) {
      const similarity = similaritiesOf(gram, split === 0 ? order : shuffle(order), baseline.length);
      totals[split] += similarity.baseline + similarity.current - 2 * similarity.cross;
    }
  }
  return totals.filter((total) => total >= totals[0] - 1e-9).length / SPLITS;
}
