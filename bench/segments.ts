// How often a planted bad segment is named, and how often one is invented. Usage: npx tsx bench/segments.ts [TRIALS]
import { findBadSegment } from "@/lib/core/metrics/segment";
import { seededRandom } from "@/lib/core/random";
import { BINARY, type Customer, customers, REGRESSION } from "./generated-rows";

type Badness = (customer: Customer) => number;

const TRIALS = Number(process.argv[2] ?? 200);
const ROWS = { before: 3000, after: 1500 };
const usual: Badness = () => 0.1;
const uneven: Badness = ({ region }) => (region === "north" ? 0.3 : 0.06);

const CASES: { name: string; before: Badness; after: Badness; right?: RegExp; memory?: number }[] = [
  {
    name: "one region in five triples",
    before: usual,
    after: (c) => (c.region === "north" ? 0.3 : 0.1),
    right: /^region = north$/,
  },
  {
    name: "the oldest sixth triples",
    before: usual,
    after: (c) => (c.age > 70 ? 0.3 : 0.1),
    right: /^age > (6[4-9]|7[0-5])[\d.]*$/,
  },
  {
    name: "the older half of one region is six times worse",
    before: usual,
    after: (c) => (c.region === "north" && c.age > 50 ? 0.6 : 0.1),
    right: /region = north and age >|age > .* and region = north/,
  },
  {
    name: "one region triples, errors in bursts",
    before: usual,
    after: (c) => (c.region === "north" ? 0.3 : 0.1),
    right: /^region = north/,
    memory: 0.9,
  },
  { name: "nothing changes", before: usual, after: usual },
  { name: "every row doubles", before: usual, after: () => 0.2 },
  { name: "one region was always hard", before: uneven, after: uneven },
  { name: "one region was always hard, and every row doubles", before: uneven, after: (c) => 2 * uneven(c) },
  { name: "every row is half as bad again, errors in bursts", before: usual, after: () => 0.15, memory: 0.9 },
  { name: "nothing changes, errors in long bursts", before: usual, after: usual, memory: 0.98 },
];

const random = seededRandom(7);
console.table(
  CASES.map(({ name, before, after, right, memory }) => {
    const [classifier, regression] = [BINARY, REGRESSION].map((target) => {
      const named = Array.from({ length: TRIALS }, () =>
        findBadSegment(
          target,
          customers(random, target, ROWS.before, before, memory),
          customers(random, target, ROWS.after, after, memory),
        ),
      ).filter((segment) => segment && (right?.test(segment.description) ?? true));
      return `${((100 * named.length) / TRIALS).toFixed(1)}%`;
    });
    return { case: name, counts: right ? "named" : "invented", classifier, regression };
  }),
);
