import { hashOf } from "@/lib/core/answers/text";
import { holm } from "@/lib/core/statistics/holm";
import { findClusters, testNeighbours } from "@/lib/core/text/clusters";
import { centred, vectorsOfEmbeddings } from "@/lib/core/text/embeddings";
import { type Graph, linkNeighbours } from "@/lib/core/text/graph";
import { layOut } from "@/lib/core/text/layout";
import { vectorsOfTexts } from "@/lib/core/text/text-vectors";
import { tellingWords } from "@/lib/core/text/words";
import { percent, shortened } from "@/lib/core/words";
import { type Content, RowSampler, widthOf } from "./content-sample";
import { FALSE_ALARMS, LEAST_VALUES } from "./drift";
import type { ColumnReport, ContentReport, NewCluster } from "./report";

/** Of a window. New rows stand out best where the reference's are the greater number. */
const MOST_CURRENT = 1000;
const LEAST_DEALS = 2500;
const TYPICAL_ROWS = 5;
const LONGEST_SHOWN = 300;
const MOST_MAPPED = 500;
const UNCOMPARED = { status: "insufficient_data", reason: "too few of its vectors can be compared" } as const;

interface Sides {
  name: string;
  reference: { content?: Content };
  current: { content?: Content };
}

/** Both samples as one, the reference's first. */
interface Pooled {
  name: string;
  graph: Graph;
  firstCurrent: number;
  /** Each row's place in its own table. */
  rows: number[];
}

/** Tests what each text and embedding says, and describes what is new in those that have drifted. */
export function compareContents(comparisons: Sides[]): Map<string, ContentReport> {
  const pools = comparisons.flatMap((column) => pool(column) ?? []);
  const deals = Math.max(LEAST_DEALS, (2 * pools.length) / FALSE_ALARMS.contents);
  const pValues = pools.map(({ graph, firstCurrent }) => testNeighbours(graph, firstCurrent, deals));
  const hasDrifted = holm(pValues, FALSE_ALARMS.contents);
  return new Map(
    pools.map((pooled, i) => {
      const { name, graph, firstCurrent } = pooled;
      const sampled = { reference: firstCurrent, current: graph.count - firstCurrent };
      const news = hasDrifted[i] ? describe(pooled, textsBeside(pooled, comparisons)) : { clusters: [], map: null };
      return [name, { p_value: pValues[i], sampled, ...news }];
    }),
  );
}

/** The same for texts that are in memory. Null if either side has too few. */
export function compareTexts(reference: string[], current: string[]): ContentReport | null {
  const [before, now] = [reference, current].map((texts) => {
    const sampler = new RowSampler<string>();
    for (const text of texts) if (sampler.wantsNext() && text) sampler.keep(text, hashOf(text));
    const { cells, ...sample } = sampler.finish();
    return { content: { ...sample, texts: cells } };
  });
  return compareContents([{ name: "", reference: before, current: now }]).get("") ?? null;
}

/** A column's report on its lengths or norms, joined with that on its content. */
export function withContent(column: ColumnReport, content?: ContentReport): ColumnReport {
  if (!content)
    return column.type === "embedding" && column.status === "stable" ? { ...column, ...UNCOMPARED } : column;
  const joined = { ...column, content, p_value: Math.min(1, 2 * Math.min(content.p_value, column.p_value ?? 1)) };
  if (content.clusters.length === 0) return joined;
  return {
    ...joined,
    status: "drifted",
    reason: [describeClusters(content.clusters), column.reason].filter(Boolean).join("; "),
  };
}

/** In figures alone, since a reason may travel where users' words may not. */
function describeClusters(clusters: NewCluster[]): string {
  const [now, before] = (["share", "reference_share"] as const).map((key) =>
    percent(clusters.reduce((total, cluster) => total + cluster[key], 0)),
  );
  const place = clusters.length === 1 ? "a cluster that holds" : `${clusters.length} clusters that hold`;
  return `${now} of its rows lie in ${place} ${before} of the reference`;
}

function pool({ name, reference: { content: before }, current: { content: now } }: Sides): Pooled | null {
  if (!before || !now || Math.min(before.rows.length, now.rows.length) < LEAST_VALUES) return null;
  if (before.shapes && now.shapes && widthOf(before.shapes) !== widthOf(now.shapes)) return null;
  const both = <Cell>(first: Cell[] = [], second: Cell[] = []): Cell[] => [...first, ...second.slice(0, MOST_CURRENT)];
  const vectors = before.vectors
    ? vectorsOfEmbeddings(centred(both(before.vectors, now.vectors)))
    : vectorsOfTexts(both(before.texts, now.texts));
  const firstCurrent = before.rows.length;
  return { name, graph: linkNeighbours(vectors, firstCurrent), firstCurrent, rows: both(before.rows, now.rows) };
}

/** Each row's own text. An embedding borrows those of the table's first column of text. */
function textsBeside({ name, rows, firstCurrent }: Pooled, comparisons: Sides[]): (string | null)[] {
  const worded = comparisons.filter(({ current }) => current.content?.texts);
  const column = worded.find((each) => each.name === name) ?? worded.at(0);
  const byRow = (content?: Content): Map<number, string> =>
    new Map(content?.texts?.map((text, i) => [content.rows[i], text]));
  const [before, now] = [byRow(column?.reference.content), byRow(column?.current.content)];
  return rows.map((row, i) => (i < firstCurrent ? before : now).get(row) ?? null);
}

function describe(
  { graph, firstCurrent, rows }: Pooled,
  texts: (string | null)[],
): Omit<ContentReport, "p_value" | "sampled"> {
  const found = findClusters(graph, firstCurrent);
  const usual = texts.slice(0, firstCurrent).filter((text) => text !== null);
  const clusters = found.map((members): NewCluster => {
    const current = members.filter((i) => i >= firstCurrent);
    const distinct = Map.groupBy(current, (i) => texts[i] ?? i).values();
    return {
      share: current.length / (graph.count - firstCurrent),
      reference_share: (members.length - current.length) / firstCurrent,
      words: tellingWords(
        current.flatMap((i) => texts[i] ?? []),
        usual,
      ),
      typical_rows: [...distinct.take(TYPICAL_ROWS)].map(([i]) => ({
        row: rows[i] + 1,
        text: texts[i] && shortened(texts[i], LONGEST_SHOWN),
      })),
      rows: current.map((i) => rows[i] + 1).sort((a, b) => a - b),
    };
  });
  const places = layOut(graph);
  const clusterOf = new Map(found.flatMap((members, cluster) => members.map((i) => [i, cluster])));
  const current = places.slice(firstCurrent, firstCurrent + MOST_MAPPED);
  return {
    clusters,
    map: {
      reference: places.slice(0, Math.min(firstCurrent, MOST_MAPPED)),
      current: current.map(([x, y], i) => [x, y, clusterOf.get(firstCurrent + i) ?? null]),
    },
  };
}
