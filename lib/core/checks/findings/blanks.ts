import { isProse } from "@/lib/core/checks/column-kinds";
import type { Comparison } from "@/lib/core/checks/compare";
import { type ColumnProfile, type Unread, usableCount } from "@/lib/core/checks/profile";
import type { Finding, Usual } from "@/lib/core/checks/report";
import { type Column, cellsOf } from "@/lib/core/frame";
import { totals } from "@/lib/core/statistics/bins";
import { counted, percent, strayCell } from "@/lib/core/words";
import { correlation } from "./fit";
import { hasRisen, isFarAbove, type Rate, shareOf, sharesOf, spanOf, stretchesOf } from "./usual";
import { fault, note, type Sign, shown } from "./wording";

// Cells that hold no usable value.

const LEAST_AGREEMENT = 0.25;
const LEAST_UNREAD_RISE = 0.01;

/** Blanks pass the most that is usual by half as much as they usually vary, or take every row. */
export function findNullSpike(column: Comparison, columns: Comparison[], past: Usual): Sign {
  const { name, reference, current } = column;
  const [before, now] = [reference, current].map(({ missing, rows }): Rate => [missing, rows]);
  const [was, is] = [shareOf(before), shareOf(now)];
  if (!isFarAbove(was, is) || !hasRisen(before, now)) return null;
  const [low, high] = spanOf([
    was,
    ...sharesOf(stretchesOf(reference, current.rows), isBlank),
    ...(past.missing ?? []),
  ]);
  const isBeyond = is >= Math.min(1, high + (high - low) / 2) && isFarAbove(high, is);
  // Some forms come back half filled in. More of those is drift, until they take a third of the rest.
  const fellows = columns.filter(
    (other) => other !== column && blanksAgree(reference, other.reference) >= LEAST_AGREEMENT,
  );
  const fellow = fellows.find(
    (other) => blanksAgree(current, other.current) >= 0.8 * blanksAgree(reference, other.reference),
  );
  if (fellow && is - was < (1 - was) / 3) {
    return { column: name, reason: `more blanks, in rows that lack \`${fellow.name}\` too, as in the reference` };
  }
  // The blanks that were usual always came with another column's, and these do not.
  const isNewKind = fellows.some(
    (other) =>
      blanksAgree(reference, other.reference) >= 1 - LEAST_AGREEMENT && other.current.missing < current.missing / 2,
  );
  if (!isNewKind && !(isBeyond && hasRisen([high * reference.rows, reference.rows], now))) {
    return { column: name, reason: `more blanks, but earlier rows had ${percent(low)} to ${percent(high)}` };
  }
  const message = `Missing values in \`${name}\` rose from ${percent(was)} to ${percent(is)}. Did a join or a source fail?`;
  return fault("null_spike", name, message, is);
}

function isBlank(cell: number, { kind }: Column): boolean {
  return kind === "numeric" ? Number.isNaN(cell) : cell < 0;
}

function blanksAgree(a: ColumnProfile, b: ColumnProfile): number {
  if (a.missing === 0 || b.missing === 0) return 0;
  const [first, second] = [a, b].map(({ sample }) =>
    Float64Array.from(sample ? cellsOf(sample) : [], (cell) => Number(sample && isBlank(cell, sample))),
  );
  return correlation(first, second);
}

export function findTypeChange(comparison: Comparison): Finding | null {
  const { name, reference, current } = comparison;
  if (!current.unread) {
    if (!reference.unread) return findNumbersForWords(comparison) ?? findTextForCategories(comparison);
    return note("type_change", name, `In the reference, ${describeUnread(reference, reference.unread)}`);
  }
  // A column that the reference left blank had no type to change.
  if (reference.missing === reference.rows) return null;
  const [before, now] = [reference, current].map(({ unread, rows }): Rate => [unread?.count ?? 0, rows]);
  const message = describeUnread(current, current.unread);
  const isLarge = shareOf(now) >= 2 * shareOf(before) + LEAST_UNREAD_RISE;
  if (isLarge && (before[0] === 0 || hasRisen(before, now))) return fault("type_change", name, message, shareOf(now));
  return before[0] === 0 ? note("type_change", name, message) : null;
}

function describeUnread({ name, rows }: ColumnProfile, { count, example, place }: Unread): string {
  return (
    `\`${name}\` should hold numbers, but has text in ${counted(count, "row")} (${percent(count / rows)}), ` +
    `such as ${strayCell(example)} at ${place}. Those cells are left out.`
  );
}

function findNumbersForWords({ name, reference, current }: Comparison): Finding | null {
  if (!reference.counts || !current.counts) return null;
  const [before, now] = [reference, current].map(rateOfNumbers);
  if (before[0] > 0 || shareOf(now) < 0.8 || !hasRisen(before, now)) return null;
  const [was, is] = [[...reference.counts.keys()][0], [...current.counts.keys()].find(isNumeral) ?? ""];
  const message = `\`${name}\` held words such as ${shown(was)}, and now holds numbers such as ${is}. Is it encoded upstream?`;
  return fault("type_change", name, message);
}

/** Most rows hold phrases that the reference never had, in a column whose categories were not like that. */
function findTextForCategories({ name, reference, current, bins }: Comparison): Finding | null {
  if (!reference.counts || !current.counts) return null;
  const added = bins.filter((bin) => bin.reference === 0);
  const share = totals(added).current / usableCount(current);
  if (!(share >= 0.5) || isProse([...reference.counts.keys()]) || !isProse(added.map(({ label }) => label)))
    return null;
  const message = `\`${name}\` held categories, and now holds free text in ${percent(share)} of its rows. Did the order of the columns change?`;
  return fault("type_change", name, message, share);
}

function rateOfNumbers(profile: ColumnProfile): Rate {
  let hits = 0;
  for (const [level, count] of profile.counts ?? []) if (isNumeral(level)) hits += count;
  return [hits, usableCount(profile)];
}

function isNumeral(text: string): boolean {
  return Number.isFinite(Number(text));
}

export function findNonFinite({ name, reference, current }: Comparison): Finding | null {
  const [before, now] = [reference, current].map(({ numbers }) => numbers?.non_finite ?? 0);
  if (before + now === 0) return null;
  const where = now > 0 ? counted(now, "infinite value") : `${counted(before, "infinite value")} in the reference`;
  return note("non_finite", name, `\`${name}\` has ${where}, left out of its statistics. A division by zero?`);
}
