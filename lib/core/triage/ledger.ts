// The one rule: add up what waiting costs, and speak once that has passed a price, beyond chance.
import { sum } from "d3-array";
import { T_QUANTILE } from "@/lib/core/metrics/jackknife";
import { HARM_PRICES, LASTING, STEP, SURE } from "./rules";

/** A cost in each period, with its standard error, which went on for `weight` periods. */
export interface Entry {
  value: number;
  error: number;
  weight: number;
}

/** The entries since the total last stood at zero. */
export interface Account<Item extends Entry> {
  entries: Item[];
  total: number;
  /** It has passed its price, and stays due until it ends. */
  is_due: boolean;
}

export interface Ledger<Item extends Entry> extends Account<Item> {
  /** The total after each of the entries given. */
  totals: number[];
}

/** The weighted mean of some entries, with its standard error. */
export function meanOf(entries: Entry[]): Entry {
  const weight = sum(entries, (entry) => entry.weight);
  return {
    weight,
    value: sum(entries, (entry) => entry.weight * entry.value) / weight,
    error: Math.sqrt(sum(entries, (entry) => (entry.weight * entry.error) ** 2)) / weight,
  };
}

/**
 * Page's (1954) cumulative sum of each cost beyond `allowance`. A large total would take as long to drain as the
 * allowance takes to repay it, so an account also ends once the entries since its peak are lastingly and surely lower.
 */
export function keepLedger<Item extends Entry>(
  items: Item[],
  allowance: number,
  isDue: (account: Account<Item>) => boolean,
): Ledger<Item> {
  let account: Account<Item> = { entries: [], total: 0, is_due: false };
  let peak = { total: 0, entries: 0 };
  const totals = items.map((item) => {
    account.entries.push(item);
    account.total += item.weight * (item.value - allowance);
    if (account.total > peak.total) peak = { total: account.total, entries: account.entries.length };
    if (account.total <= 0 || hasEnded(account.entries, peak.entries)) {
      // What has only eased starts again from its lower level.
      const { entries, total, is_due } = keepLedger(
        account.total > 0 ? account.entries.slice(peak.entries) : [],
        allowance,
        isDue,
      );
      account = { entries, total, is_due };
      peak = { total, entries: entries.length };
    } else if (item.value > allowance) account.is_due ||= isDue(account);
    return account.total;
  });
  return { ...account, totals };
}

/** The entries from the likeliest change point on: the last ones whose sum is largest beside their length. */
export function sinceChange<Item extends Entry>(entries: Item[]): Item[] {
  let [total, weight, best, start] = [0, 0, 0, 0];
  for (let index = entries.length - 1; index >= 0; index--) {
    total += entries[index].weight * entries[index].value;
    weight += entries[index].weight;
    if (total / Math.sqrt(weight) > best) [best, start] = [total / Math.sqrt(weight), index];
  }
  return entries.slice(start);
}

function hasEnded(entries: Entry[], peak: number): boolean {
  const after = meanOf(entries.slice(peak));
  // A single window as long as a period is no passing change.
  const hasLasted = entries.length - peak >= LASTING || after.weight * LASTING >= 1;
  return hasLasted && meanOf(entries.slice(0, peak)).value - after.value > SURE * after.error;
}

/** `shared` is an error that all the entries have in common, and that adding them up does not shrink. */
export function isBeyond(price: number, { entries, total }: Account<Entry>, shared = 0, sure = SURE): boolean {
  const { error, weight } = meanOf(entries);
  return total > price && total > sure * weight * Math.hypot(error, shared);
}

/** The standard error of some entries' mean, going by how far they differ. */
export function scatterOf(entries: Entry[]): number {
  const { length } = entries;
  if (length < 2) return 0;
  const { value } = meanOf(entries);
  return (
    meanOf(entries.map((entry) => ({ ...entry, error: entry.value - value }))).error * Math.sqrt(length / (length - 1))
  );
}

/** The entries that break a user's rule, given how far each is past its limit. It has no price: the 95% interval must be past it. */
export function findBreach<Item extends Entry>(entries: Item[]): Item[] {
  // The user's line is exact, so rows that are surely back across it end the matter at once.
  const recent = entries.slice(entries.findLastIndex(({ value, error }) => value < -T_QUANTILE * error) + 1);
  const account = keepLedger(recent, 0, (each) => isBeyond(0, each, 0, T_QUANTILE));
  return account.is_due ? account.entries : [];
}

/** How many standard errors each of several ledgers needs, for all together to raise as few false alarms as one. */
export function sureOf(ledgers: number): number {
  return Math.sqrt(SURE ** 2 + 2 * Math.log(ledgers));
}

/** A small window counts as up to a step, or deep harm to a model with a year's reference would wait for weeks. */
export function countedWeight(weight: number): number {
  return Math.max(weight, Math.min(STEP, HARM_PRICES * weight));
}
