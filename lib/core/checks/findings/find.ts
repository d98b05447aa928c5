import type { Comparison } from "@/lib/core/checks/compare";
import { isUsualSpell } from "@/lib/core/checks/cycles";
import {
  type ColumnHeading,
  isConstant,
  restingValue,
  type TableProfile,
  usableCount,
} from "@/lib/core/checks/profile";
import type { Finding, Usual } from "@/lib/core/checks/report";
import type { CheckSettings } from "@/lib/core/checks/settings";
import { findNonFinite, findNullSpike, findTypeChange } from "./blanks";
import { findCategoryChanges } from "./categories";
import { findInContent } from "./contents";
import { findDuplicates } from "./duplicates";
import { levelOf, sketchOf, witnessesAmong } from "./fit";
import { findSentinel } from "./sentinel";
import { findStuck, recordOf } from "./stuck";
import { findSwaps } from "./swaps";
import { findUnitChange } from "./units";
import { SHORTEST_STRETCH, withWindow } from "./usual";
import { fault, note, type Sign, type Suspicion } from "./wording";

const LEAST_VALUES = 10;

interface Sides {
  reference: TableProfile;
  current: TableProfile;
  comparisons: Comparison[];
  absent: ColumnHeading[];
  added: string[];
}

interface Found {
  /** Faults first, then notes. */
  findings: Finding[];
  suspicions: Suspicion[];
  usual: Usual[] | undefined;
}

export function findFaults(sides: Sides, { optional = [], past }: CheckSettings): Found {
  const { reference, current, comparisons, absent, added } = sides;
  if (current.rows === 0) return { findings: [], suspicions: [], usual: past };
  const known = new Map(past?.map((usual) => [usual.column, usual]));
  const pastOf = (column: string | null): Usual => known.get(column) ?? { column };
  const missing = absent.map(({ name }) => name).filter((name) => !optional.includes(name));
  const hint =
    added.length === 1 && missing.length === 1 ? `Was it renamed to \`${added[0]}\`?` : "Was it dropped upstream?";
  const valued = comparisons.filter(hasValues);
  const witnesses = witnessesAmong(valued);
  // One day's weekday or weather is a single value, which would fit many another column too.
  const telling = valued.filter((column) => !(past && isConstant(column.current) && isUsualSpell(column)));
  const swaps = findSwaps(telling, witnesses);
  // With a column gone, rows that differed only in it would look like copies.
  const areRowsWhole = missing.length === 0 && absent.every(({ type }) => type !== "identifier");

  const signs = [
    ...missing.map((name) => fault("missing_column", name, `\`${name}\` is in the reference, but not here. ${hint}`)),
    ...swaps,
    ...comparisons
      .filter(({ name }) => !swaps.some(({ column }) => column === name))
      .flatMap((column) => {
        const usual = pastOf(column.name);
        const [typeChange, nullSpike] = [findTypeChange(column), findNullSpike(column, comparisons, usual)];
        // The labels that have arrived so far may well be all of one class.
        if (nullSpike && optional.includes(column.name)) return [typeChange];
        const isReadable = hasValues(column) && !(typeChange && column.current.counts);
        return [
          typeChange,
          nullSpike,
          ...(isReadable ? findInValues(column, witnesses, usual) : []),
          ...findInContent(column),
          findNonFinite(column),
        ];
      }),
    areRowsWhole ? findDuplicates(reference, current, comparisons, pastOf(null)) : null,
    ...added.map((name) => note("new_column", name, `\`${name}\` is not in the reference, so it is not checked.`)),
  ].filter((sign) => sign !== null);
  const findings = signs.filter((sign) => "kind" in sign).sort((a, b) => a.severity.localeCompare(b.severity));
  const faulty = new Set(findings.filter(isFault).map(({ column }) => column));

  if (past && current.rows >= SHORTEST_STRETCH) {
    for (const { name, reference: before, current: now } of comparisons.filter(({ name }) => !faulty.has(name))) {
      // The reference's record is kept too, since the one that follows a promotion may be too short to hold such a run.
      const run = Math.max(recordOf(before), now.run && now.run.value !== restingValue(now) ? now.run.length : 0);
      const level = now.numbers ? levelOf(sketchOf(now.numbers.sorted)) : undefined;
      known.set(name, withWindow(pastOf(name), { missing: now.missing / now.rows, run, level }));
    }
    if (areRowsWhole && !faulty.has(null))
      known.set(null, withWindow(pastOf(null), { repeats: current.repeatedShares()[0] }));
  }
  const suspicions = signs.filter((sign) => "reason" in sign).filter(({ column }) => !faulty.has(column));
  return { findings, suspicions, usual: past && [...known.values()] };
}

/** One fault can look like several, so the likeliest reading speaks alone. */
function findInValues(column: Comparison, witnesses: Comparison[], past: Usual): Sign[] {
  if (column.reference.type === "numeric") {
    const [stuck, unitChange] = [findStuck(column, past), findUnitChange(column, witnesses, past)];
    const varies = restingValue(column.current) === undefined;
    const signs = [findSentinel(column), ...(varies ? [unitChange, stuck] : [stuck, unitChange])];
    return [signs.find(isFault) ?? signs.find(Boolean) ?? null];
  }
  if (!column.reference.counts) return [];
  const changes = findCategoryChanges(column, witnesses);
  return changes.some(isFault) ? changes : [findStuck(column, past), ...changes];
}

function hasValues({ reference, current }: Comparison): boolean {
  return Math.min(usableCount(reference), usableCount(current)) >= LEAST_VALUES;
}

function isFault(sign: Sign): boolean {
  return sign !== null && "kind" in sign && sign.severity === "broken";
}
