import { type Command, Option } from "commander";
import type { ReadOptions } from "@/lib/platform/tables/options";

/** What commander makes of the options below. */
export interface TableFlags {
  ignore?: string[];
  categorical?: string[];
  missing?: string[];
  encoding?: string;
  dateOrder?: ReadOptions["date_order"];
}

/** The options of every command that reads a table. */
export function withTableOptions(command: Command): Command {
  return command
    .option("--ignore <columns>", "columns to leave out", parseList)
    .option("--categorical <columns>", "columns of numbers that are categories", parseList)
    .option("--missing <values>", "more spellings of a missing value, such as -999", parseList)
    .option("--encoding <name>", "the encoding of text files, such as windows-1252 (default: utf-8)")
    .addOption(new Option("--date-order <order>", "how to read dates such as 03/04/2026").choices(["dmy", "mdy"]));
}

export function readOptionsOf({ ignore, categorical, missing, encoding, dateOrder }: TableFlags): ReadOptions {
  return { ignore, categorical, missing, encoding, date_order: dateOrder };
}

/** Comma-separated, and an option that is given again adds to its list. */
export function parseList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter((item) => item !== "");
}
