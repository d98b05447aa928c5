import { isIdentifierText, isRowCounter } from "@/lib/core/checks/column-kinds";
import type { ColumnType } from "@/lib/core/checks/report";
import { isNumber } from "./numbers";
import { isTime } from "./times";

const LEAST_SHARE_OF_KIND = 0.8;
/** With fewer distinct numbers than this, words among them are categories too, as in 1, 2, 3, "4+". */
const LEAST_DISTINCT_AMONG_WORDS = 20;
const STRAY_SHARE = 0.01;
const TIME_NAME = /(^|[^a-z])(time|timestamp|ts|date|datetime|epoch|at)$/i;
const DATE_DIGITS = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?$/;

/** The type of a column, from its first values that are not missing. */
export function inferType(name: string, values: string[]): ColumnType {
  const numbers = values.filter(isNumber);
  const words = values.length - numbers.length;
  const mostlyNumbers =
    words <= STRAY_SHARE * values.length ||
    (numbers.length >= LEAST_SHARE_OF_KIND * values.length && new Set(numbers).size > LEAST_DISTINCT_AMONG_WORDS);
  if (mostlyNumbers && !numbers.some((text) => /^0\d+$/.test(text))) return typeOfNumbers(name, numbers.map(Number));
  if (values.filter(isTime).length >= LEAST_SHARE_OF_KIND * values.length) return "time";
  return isIdentifierText(values) ? "identifier" : "categorical";
}

export function typeOfNumbers(name: string, numbers: number[]): ColumnType {
  if (TIME_NAME.test(name) && numbers.length > 0 && numbers.every(isNumberedTime)) return "time";
  return isRowCounter(name, numbers) ? "identifier" : "numeric";
}

function isNumberedTime(value: number): boolean {
  if (DATE_DIGITS.test(String(value))) return true;
  return [1, 1e3, 1e6, 1e9].some((perSecond) => value > 9e8 * perSecond && value < 3e9 * perSecond);
}
