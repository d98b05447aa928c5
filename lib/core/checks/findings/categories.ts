import { type Comparison, compareBins } from "@/lib/core/checks/compare";
import { isConstant } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { DEFAULT_THRESHOLDS } from "@/lib/core/checks/settings";
import { type Bin, totals } from "@/lib/core/statistics/bins";
import { counted, isPhrase, percent } from "@/lib/core/words";
import { likenessIn } from "./fit";
import { isCodeForMissing } from "./sentinel";
import { hasRisen, sharesOf, stretchesOf } from "./usual";
import { fault, listed, note, shown } from "./wording";

const LEAST_SHARE = 0.01;
const LEAST_PLACEHOLDER_SHARE = 0.05;
const MOST_RIVALS = 2;
const PLACEHOLDER = /^(unknown|unk|undefined|missing|none|nil|null|n\/?a|\?|-+|-1)$/i;

type Rename = [from: Bin, to: Bin];

export function findCategoryChanges(comparison: Comparison, others: Comparison[]): Finding[] {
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
    findings.push(fault("sentinel_value", name, message, placeholder.current / total.current));
  }

  const renames = findRenames(
    comparison,
    added,
    arrivals.filter((bin) => bin !== placeholder),
    others,
  );
  if (renames.length > 0) {
    const pairs = listed(renames.map(([from, to]) => `${shown(from.label)} became ${shown(to.label)}`));
    findings.push(fault("renamed_category", name, `In \`${name}\`, ${pairs}. The model knows only the old spelling.`));
  }

  const rest = added.filter((bin) => bin !== placeholder && !renames.some(([, to]) => to === bin));
  if (rest.length > 0) {
    const what = `${counted(rest.length, "new category", "new categories")} in ${percent(totals(rest).current / total.current)} of its rows`;
    const meant = respellingsIn(renames.length > 0 ? [] : bins);
    const isPrivate = mayBeWords(rest.filter((bin) => !meant.has(bin)));
    const named = rest.map(
      (bin) => shown(bin.label) + (meant.has(bin) ? ` (counted as ${shown(meant.get(bin)?.label ?? "")})` : ""),
    );
    findings.push(note("new_category", name, `\`${name}\` has ${what}${isPrivate ? "" : `: ${listed(named)}`}.`));
  }
  return findings;
}

/** Whether categories that the reference lacks may be users' words in the wrong column. Beside a phrase, so may a single word. */
export function mayBeWords(added: Bin[]): boolean {
  return added.some(({ label }) => isPhrase(label));
}

/** For a column with no rename. A few rows that say PRO for pro would each weigh on the figures as a new category. */
export function withRespellingsMerged(comparison: Comparison): Comparison {
  const meant = respellingsIn(comparison.reference.counts ? comparison.bins : []);
  if (meant.size === 0) return comparison;
  const merged = new Map(comparison.bins.filter((bin) => !meant.has(bin)).map((bin) => [bin, { ...bin }]));
  for (const [stray, known] of meant) (merged.get(known) as Bin).current += stray.current;
  return { ...comparison, ...compareBins([...merged.values()]) };
}

/** The known category that each new one respells. None where the reference itself tells such spellings apart. */
function respellingsIn(bins: Bin[]): Map<Bin, Bin> {
  const added = bins.filter(({ reference }) => reference === 0);
  const known = added.length === 0 ? [] : bins.filter(({ reference }) => reference > 0);
  const bySpelling = new Map(known.map((bin) => [spellingKey(bin.label), bin]));
  const pairs = (bySpelling.size < known.length ? [] : added).map((bin) => [
    bin,
    bySpelling.get(spellingKey(bin.label)),
  ]);
  return new Map(pairs.filter((pair): pair is Rename => pair[1] !== undefined));
}

/**
 * A new category is an old one renamed if it is that one respelled. Otherwise the old one must have vanished, and the
 * new one must extend its name or fit its place as no other does.
 */
function findRenames(comparison: Comparison, added: Bin[], arrivals: Bin[], others: Comparison[]): Rename[] {
  const total = totals(comparison.bins);
  const known = comparison.bins.filter((bin) => bin.reference > 0);
  const bySpelling = new Map(known.toReversed().map((bin) => [spellingKey(bin.label), bin]));
  // A reference that mixes spellings itself will go on finding new ones.
  const renames = (bySpelling.size < known.length ? arrivals : added).flatMap((to): Rename[] => {
    const from = bySpelling.get(spellingKey(to.label));
    const isWhole = from?.current === 0 && to.current >= Math.max(2, LEAST_SHARE * total.current);
    return from && (isWhole || arrivals.includes(to)) ? [[from, to]] : [];
  });

  const isFree = (bin: Bin): boolean => !renames.some((pair) => pair.includes(bin));
  const gone = known.filter(({ current }) => current === 0);
  const missed = gone.filter((bin) => hasRisen([0, total.current], [bin.reference, total.reference]));
  for (const to of arrivals.filter(isFree)) {
    const from = gone.find((bin) => isFree(bin) && isExtended(bin.label, to.label, missed.includes(bin)));
    if (from) renames.push([from, to]);
  }
  return [...renames, ...findSuccessors(comparison, missed.filter(isFree), arrivals.filter(isFree), others)];
}

/**
 * Months, campaigns and shops come and go. So the old category must be in every stretch of the reference, the new
 * one's rows must be like its rows, and undoing the renames must leave the whole column as it was.
 */
function findSuccessors(comparison: Comparison, missed: Bin[], arrivals: Bin[], others: Comparison[]): Rename[] {
  const { reference, current, bins } = comparison;
  if (missed.length === 0 || missed.length !== arrivals.length || isConstant(current)) return [];
  const stretches = stretchesOf(reference, reference.rows);
  const isSteady = ({ label }: Bin): boolean =>
    !sharesOf(stretches, (code, column) => column.kind === "categorical" && column.levels[code] === label).includes(0);
  if (isConstant(reference) || !missed.every(isSteady)) return [];

  const isAlike = likenessIn(comparison, others);
  const renames: Rename[] = [];
  for (const to of arrivals) {
    const from = missed.find((bin) => renames.every(([taken]) => taken !== bin) && isAlike(bin.label, to.label));
    if (!from) return [];
    // Among many categories of one size and kind, any newcomer fits the place of one that left.
    const rivals = bins.filter((bin) => bin.current > 0 && Math.abs(Math.log2(bin.reference / from.reference)) < 0.5);
    if (rivals.filter(({ label }) => isAlike(label, to.label)).length > MOST_RIVALS) return [];
    renames.push([from, to]);
  }
  const undone = renames.map(([from, to]) => ({ ...from, current: to.current }));
  const { p, psi } = compareBins([...undone, ...bins.filter((bin) => !renames.flat().includes(bin))]);
  return p > 0.01 || psi < DEFAULT_THRESHOLDS.psi / 2 ? renames : [];
}

/** As CA_v2 is to CA, either way round. Or as Friday is to Fri, if that is missed: Charlottesville is not Charlotte. */
function isExtended(a: string, b: string, isMissed: boolean): boolean {
  const [short, long] = [a, b].map((label) => label.toLowerCase()).sort((x, y) => x.length - y.length);
  return `_${long}_`.includes(`_${short}_`) || (isMissed && /^\p{L}{3,}$/u.test(short) && long.startsWith(short));
}

/** Drops letter case, accents and the marks between words, but not the signs that tell A- from A or 1.5 from 15. */
function spellingKey(label: string): string {
  return label
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\s_"'\p{M}]+|(?<=\p{L})[./-](?=[\p{L}\d])|(?<=\d)[./-](?=\p{L})|\.$/gu, "");
}
