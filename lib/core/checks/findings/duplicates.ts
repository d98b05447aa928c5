import type { TableProfile } from "@/lib/core/checks/profile";
import type { Finding } from "@/lib/core/checks/report";
import { percent } from "@/lib/core/words";
import { hasRisen } from "./shares";
import { fault } from "./wording";

const LEAST_RISE = 0.05;
/** A reference with no repeats still leaves room for a few, by the rule of three. */
const UNSEEN_REPEATS = 3;

export function findDuplicates(reference: TableProfile, current: TableProfile): Finding | null {
  const [before, now] = [reference.repeatedShare(), current.repeatedShare()];
  if (before === null || now === null || reference.rows === 0) return null;
  // Rows coincide by chance more often in a longer table, at most in proportion.
  const usual = (before + UNSEEN_REPEATS / reference.rows) * Math.max(1, current.rows / reference.rows);
  if (now < Math.min(3 * usual + LEAST_RISE, usual + (1 - usual) / 4) || usual >= 1) return null;
  if (!hasRisen([before * reference.rows, reference.rows], [now * current.rows, current.rows])) return null;
  const message = `${percent(now)} of the rows repeat an earlier one, against ${percent(before)} in the reference. Was a batch sent twice?`;
  return fault("duplicate_rows", null, message);
}
