import { group } from "d3-array";

/** A quoted text or name, which is passed over, or else a cell of the source. */
const QUOTED_OR_CELL = /'[^']*'|"[^"]*"|\bc\d+\b(?:::VARCHAR)?/g;
const LEAST_RULE_LENGTH = 40;
/** Of all a rule's copies together. Below it, moving the cells into a list and out again costs more than is saved. */
const LEAST_SHARED_LENGTH = 30_000;

/**
 * A SELECT of `expressions`, under `names` if there are any. DuckDB spends a millisecond and a megabyte on every few
 * hundred characters of SQL, however few the rows. So where many columns are read by one long rule, in which the cell
 * stands as `c7::VARCHAR`, that rule is written once and run over a list of their cells.
 */
export function selectSql(expressions: string[], from: string, names?: string[]): string {
  const selected = [...expressions];
  const lists: string[] = [];
  for (const [rule, uses] of group(expressions.flatMap(ruleOf), (use) => use.rule)) {
    if (uses.length * rule.length < LEAST_SHARED_LENGTH) continue;
    const list = `list${lists.length}`;
    lists.push(`list_transform([${uses.map(({ cell }) => cell)}], lambda cell: ${rule}) AS ${list}`);
    for (const [i, { place }] of uses.entries()) selected[place] = `${list}[${i + 1}]`;
  }
  const named = names ? selected.map((sql, i) => `${sql} AS ${names[i]}`) : selected;
  return `SELECT ${named.join(", ") || "NULL"} FROM ${lists.length > 0 ? `(SELECT *, ${lists} FROM ${from})` : from}`;
}

/** Nothing, unless the expression is long and reads the text of one cell alone. */
function ruleOf(expression: string, place: number): { rule: string; cell: string; place: number }[] {
  if (expression.length < LEAST_RULE_LENGTH) return [];
  const cells = new Set<string>();
  const rule = expression.replace(QUOTED_OR_CELL, (found) => {
    if (found.startsWith("c")) cells.add(found);
    return found.startsWith("c") ? "cell" : found;
  });
  const [cell] = cells;
  return cells.size === 1 && cell.endsWith("::VARCHAR") ? [{ rule, cell, place }] : [];
}
