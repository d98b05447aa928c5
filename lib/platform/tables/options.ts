import type { ColumnType } from "@/lib/core/checks/report";

export type Schema = { name: string; type: ColumnType }[];

/** How to read a table. Names match headers whatever their letter case and padding. */
export interface ReadOptions {
  /** Columns to leave out. */
  ignore?: string[];
  categorical?: string[];
  /** Spellings of a missing value, besides the usual ones. */
  missing?: string[];
  encoding?: string;
  /** Decides dates such as 03/04/2026. */
  date_order?: "dmy" | "mdy";
  types?: Record<string, ColumnType>;
  /** The column that must be there, and parse as a time. */
  time?: string;
  /** Columns that are never read as numbers, such as ids and class labels. */
  text?: string[];
  /** A reference's columns: headers take its spelling, and columns keep its types. */
  schema?: Schema;
}
