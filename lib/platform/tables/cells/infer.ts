import { isIdentifierText, isProse, isRowCounter, isTyped } from "@/lib/core/checks/column-kinds";
import type { ColumnType } from "@/lib/core/checks/report";
import { isNumber } from "./numbers";
import { isTime } from "./times";
import { lengthOfLists } from "./vectors";

const LEAST_SHARE_OF_KIND = 0.8;
/** With no more distinct numbers than this, words among them are categories too, as in 1, 2, 3, "4+". */
export const FEW_VALUES = 20;
const STRAY_SHARE = 0.01;
const TIME_NAME = /(^|[^a-z])(time|timestamp|ts|date|datetime|epoch|at)$/i;
const DATE_DIGITS = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?$/;

/** The type of a column, from its first values that are not missing. */
export function inferType(name: string, values: string[]): ColumnType {
  const numbers = values.filter(isNumber);
  const words = values.length - numbers.length;
  const mostlyNumbers =
    words <= STRAY_SHARE * values.length ||
    (numbers.length >= LEAST_SHARE_OF_KIND * values.length && new Set(numbers).size > FEW_VALUES);
  const hasLeadingZeros = mostlyNumbers && numbers.some((text) => /^0\d+$/.test(text));
  if (mostlyNumbers && !hasLeadingZeros && !areLongCodes(name, numbers))
    return typeOfNumbers(name, numbers.map(Number));
  if (areMostly(values, isTime)) return "time";
  if (lengthOfLists(values) > 0) return "embedding";
  if (isProse(values) || isTyped(name, values)) return "text";
  return isIdentifierText(values) ? "identifier" : "categorical";
}

export function typeOfNumbers(name: string, numbers: number[]): ColumnType {
  if (areNumberedTimes(name, numbers)) return "time";
  return isRowCounter(name, numbers) ? "identifier" : "numeric";
}

/** Stops as soon as too many have failed, which in a column of words is early. */
export function areMostly(values: string[], test: (text: string) => boolean): boolean {
  let spare = values.length - LEAST_SHARE_OF_KIND * values.length;
  return values.length > 0 && values.every((text) => test(text) || --spare >= 0);
}

/** Whole numbers with more digits than a double keeps. Read as numbers, neighbours would become one. */
export function areLongCodes(name: string, values: (string | number)[]): boolean {
  const isLong = (value: string | number): boolean => Math.abs(+value) > 2 ** 53 && /^-?\d+$/.test(String(value));
  if (!values.some(isLong) || areNumberedTimes(name, values.map(Number))) return false;
  const distinct = [...new Set(values)];
  return 2 * distinct.filter(isLong).length >= distinct.length;
}

function areNumberedTimes(name: string, numbers: number[]): boolean {
  return TIME_NAME.test(name) && numbers.length > 0 && numbers.every(isNumberedTime);
}

function isNumberedTime(value: number): boolean {
  if (DATE_DIGITS.test(String(value))) return true;
  return [1, 1e3, 1e6, 1e9].some((perSecond) => value > 9e8 * perSecond && value < 3e9 * perSecond);
}
