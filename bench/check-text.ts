// False alarms on real texts, how often a share of new topics is caught, and how pure the first named cluster is.
// Usage: npx tsx bench/check-text.ts DATA_FOLDER [banking77|answers] [text|hashed|lsa] [UNCHANGED_TRIALS] [CHANGED_TRIALS]
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mean } from "d3-array";
import { csvFormatRows } from "d3-dsv";
import { hashOf } from "@/lib/core/answers/text";
import { seededRandom } from "@/lib/core/random";
import { checkFiles } from "@/lib/platform/tables/check-files";
import { CORPORA, FORMS, isOdd } from "./checks/corpora";
import { shuffled } from "./checks/tables";

const [folder, corpus = "banking77", form = "text", unchanged = "500", changed = "100"] = process.argv.slice(2);
const [REFERENCE, WINDOW, NEW_TOPICS] = [2000, 500, 3];
const texts = CORPORA[corpus](folder);
const cells = FORMS[form](texts.map(({ text }) => text));
const rows = texts.map(({ topic }, row) => ({ topic, cell: cells[row] }));
// The defaults were chosen with the even topics as the new ones.
const topics = [...new Set(rows.map(({ topic }) => topic))].sort().filter(isOdd);
using scratch = mkdtempDisposableSync(join(tmpdir(), "driftpen-text-"));

/** Whether the check alerts, and the share of its first cluster's rows that are new. */
async function trial(share: number, index: number): Promise<{ alerts: boolean; purity?: number }> {
  const random = seededRandom(hashOf(`${index} of ${share}`));
  const chosen = shuffled(topics, random).slice(0, NEW_TOPICS);
  const drawn = shuffled(rows, random);
  const [usual, fresh] = [false, true].map((isNew) => drawn.filter((row) => chosen.includes(row.topic) === isNew));
  const added = fresh.slice(0, share * WINDOW);
  const window = shuffled([...usual.slice(REFERENCE, REFERENCE + WINDOW - added.length), ...added], random);
  const [reference, current] = [usual.slice(0, REFERENCE), window].map((side, index) => {
    const path = join(scratch.path, `${index}.csv`);
    writeFileSync(path, csvFormatRows([["message"], ...side.map(({ cell }) => [cell])]));
    return path;
  });
  const { status, columns } = await checkFiles({ reference, current });
  const named = columns[0].content?.clusters[0]?.rows ?? [];
  return { alerts: status !== "stable", purity: mean(named, (row) => Number(added.includes(window[row - 1]))) };
}

for (const share of [0, 0.05, 0.1]) {
  const results = [];
  while (results.length < Number(share === 0 ? unchanged : changed)) results.push(await trial(share, results.length));
  const alerts = results.filter(({ alerts }) => alerts).length;
  const purity = share > 0 && mean(results, ({ purity }) => purity)?.toFixed(2);
  const named = purity ? `; ${purity} of the first cluster's rows are new` : "";
  console.log(`${corpus} as ${form}, ${100 * share}% new: ${alerts} of ${results.length} checks alert${named}`);
}
