import type { Comparison } from "@/lib/core/checks/compare";
import type { Finding } from "@/lib/core/checks/report";
import { type Bin, totals } from "@/lib/core/statistics/bins";
import { rateTest } from "@/lib/core/statistics/homogeneity";
import { counted, percent } from "@/lib/core/words";
import { isCodeForMissing } from "./sentinel";
import { hasRisen } from "./shares";
import { fault, note, shown } from "./wording";

const LEAST_SHARE = 0.01;
const LEAST_PLACEHOLDER_SHARE = 0.05;
const MOST_NAMED = 3;
const MOST_PEERS = 12;
const PLACEHOLDER = /^(unknown|unk|undefined|missing|none|nil|null|n\/?a|\?|-+|-1)$/i;

export function findCategoryChanges(comparison: Comparison): Finding[] {
  const { name, bins } = comparison;
  const total = totals(bins);
  const added = bins.filter(({ reference }) => reference === 0);
  if (added.length === 0) return [];
  const arrivals = added.filter(
    ({ current }) => current >= LEAST_SHARE * total.current && hasRisen([0, total.reference], [current, total.current]),
  );
  const findings: Finding[] = [];

  const placeholder = arrivals.find(
    ({ label, current }) =>
      current >= LEAST_PLACEHOLDER_SHARE * total.current &&
      (PLACEHOLDER.test(label) || isCodeForMissing(Number(label))),
  );
  if (placeholder) {
    const share = percent(placeholder.current / total.current);
    const message = `\`${name}\` is ${shown(placeholder.label)} in ${share} of its rows, and never in the reference. A code for a missing value?`;
    findings.push(fault("sentinel_value", name, message));
  }

  const renames = findRenames(
    comparison,
    added,
    arrivals.filter((bin) => bin !== placeholder),
  );
  if (renames.length > 0) {
    const pairs = listed(renames.map(([from, to]) => `${shown(from.label)} became ${shown(to.label)}`));
    findings.push(fault("renamed_category", name, `In \`${name}\`, ${pairs}. The model knows only the old spelling.`));
  }

  const rest = added.filter((bin) => bin !== placeholder && !renames.some(([, to]) => to === bin));
  if (rest.length > 0) {
    const what = `${counted(rest.length, "new category", "new categories")} in ${percent(totals(rest).current / total.current)} of its rows`;
    findings.push(
      note("new_category", name, `\`${name}\` has ${what}: ${listed(rest.map(({ label }) => shown(label)))}.`),
    );
  }
  return findings;
}

/** A new category is an old one if it is spelled almost alike, or if it takes the share of one that has vanished. */
function findRenames({ bins, reference }: Comparison, added: Bin[], arrivals: Bin[]): [from: Bin, to: Bin][] {
  const total = totals(bins);
  const known = bins.filter((bin) => bin.reference > 0);
  const bySpelling = new Map(known.toReversed().map((bin) => [spellingKey(bin.label), bin]));
  // A reference that mixes spellings itself will go on finding new ones.
  const respelled = bySpelling.size < known.length ? arrivals : added;
  const renames = respelled.flatMap((to): [Bin, Bin][] => {
    const from = bySpelling.get(spellingKey(to.label));
    const matters =
      from && (arrivals.includes(to) || (from.current === 0 && to.current >= Math.max(2, LEAST_SHARE * total.current)));
    return matters ? [[from, to]] : [];
  });

  const vanished = new Set(
    known.filter((bin) => bin.current === 0 && (bin.reference / total.reference) * total.current >= 10),
  );
  for (const [from] of renames) vanished.delete(from);
  // Months and campaigns come in stretches, and follow each other with no fault.
  const comesInStretches = (reference.run?.length ?? 0) >= total.reference / known.length / 2;
  const unexplained = arrivals.filter((bin) => !renames.some(([, taken]) => taken === bin));
  const hasShareOf = (from: Bin, to: Bin): boolean =>
    rateTest([from.reference, total.reference], [to.current, total.current]) > 0.01;
  // Among stretches two shares match by luck, so there the rest of the column must be as it was.
  const isOtherwiseSteady =
    known.length > 1 &&
    vanished.size === unexplained.length &&
    known.every((bin) => bin.current === 0 || hasShareOf(bin, bin));
  for (const to of unexplained) {
    const ratio = (from: Bin): number =>
      Math.abs(Math.log2(to.current / total.current / (from.reference / total.reference)));
    const kin = [...vanished].find((bin) => isExtended(bin.label, to.label));
    const from = kin ?? [...vanished].sort((a, b) => ratio(a) - ratio(b))[0];
    if (!from) break;
    const isSameShare = hasShareOf(from, to);
    const hasItsShare = comesInStretches ? isSameShare && isOtherwiseSteady : isSameShare || ratio(from) <= 1;
    const isLoneSwap = isOtherwiseSteady && unexplained.length === 1;
    if (!kin && !(hasItsShare && (isLoneSwap || !isOneOfMany(from, known)))) continue;
    vanished.delete(from);
    renames.push([from, to]);
  }
  return renames;
}

/** Shops and products come and go, and among many of one size any newcomer has the share of one that left. */
function isOneOfMany({ reference }: Bin, known: Bin[]): boolean {
  const peers = known.filter((bin) => bin.current > 0 && Math.abs(Math.log2(bin.reference / reference)) <= 1);
  return peers.length > MOST_PEERS;
}

/** As Friday is to Fri, or Fri to Friday. */
function isExtended(a: string, b: string): boolean {
  const [short, long] = [a, b].map(spellingKey).sort((x, y) => x.length - y.length);
  return /^\p{L}{3,}$/u.test(short) && long.startsWith(short);
}

/** Drops letter case, accents and the marks between words, but not the signs that tell A- from A or 1.5 from 15. */
function spellingKey(label: string): string {
  return label
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\s_"'\p{M}]+|(?<=\p{L})[./-](?=[\p{L}\d])|(?<=\d)[./-](?=\p{L})|\.$/gu, "");
}

function listed(items: string[]): string {
  const more = items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : "";
  return items.slice(0, MOST_NAMED).join(", ") + more;
}
