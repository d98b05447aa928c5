import type { Comparison } from "@/lib/core/checks/compare";
import { type ColumnProfile, type Unread, usableCount } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { counted, percent } from "@/lib/core/words";
import { hasRisen, type Rate, shareOf } from "./shares";
import { fault, note, shown } from "./wording";

// Cells that hold no usable value.

const LEAST_NULL_RISE = 0.05;
const LEAST_UNREAD_RISE = 0.01;

/** Blanks have doubled, or the filled cells have halved. */
export function findNullSpike({ name, reference, current }: Comparison): Finding | null {
  const [before, now] = [reference, current].map(({ missing, rows }): Rate => [missing, rows]);
  const [was, is] = [shareOf(before), shareOf(now)];
  const isLarge = is >= 2 * was + LEAST_NULL_RISE || 1 - is <= (1 - was) / 2 - LEAST_NULL_RISE / 2;
  if (!isLarge || !hasRisen(before, now)) return null;
  const message = `Missing values in \`${name}\` rose from ${percent(was)} to ${percent(is)}. Did a join or a source fail?`;
  return fault("null_spike", name, message);
}

export function findTypeChange(comparison: Comparison): Finding | null {
  const { name, reference, current } = comparison;
  if (!current.unread) {
    if (!reference.unread) return findNumbersForWords(comparison);
    return note("type_change", name, `In the reference, ${describeUnread(reference, reference.unread)}`);
  }
  // A column that the reference left blank had no type to change.
  if (reference.missing === reference.rows) return null;
  const [before, now] = [reference, current].map(({ unread, rows }): Rate => [unread?.count ?? 0, rows]);
  const message = describeUnread(current, current.unread);
  const isLarge = shareOf(now) >= 2 * shareOf(before) + LEAST_UNREAD_RISE;
  if (isLarge && (before[0] === 0 || hasRisen(before, now))) return fault("type_change", name, message);
  return before[0] === 0 ? note("type_change", name, message) : null;
}

function describeUnread({ name, rows }: ColumnProfile, { count, example, place }: Unread): string {
  return (
    `\`${name}\` should hold numbers, but has text in ${counted(count, "row")} (${percent(count / rows)}), ` +
    `such as ${shown(example)} at ${place}. Those cells are left out.`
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
