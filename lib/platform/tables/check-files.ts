import { nameKey } from "@/lib/core/checks/column-kinds";
import { judgeProfiles } from "@/lib/core/checks/judge";
import type { ColumnHeading, TableProfile } from "@/lib/core/checks/profile";
import type { CheckReport } from "@/lib/core/checks/report";
import type { CheckSettings } from "@/lib/core/checks/settings";
import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import type { ReadOptions } from "./options";
import { headingsOf, profileTable } from "./profile-table";
import { withScratch } from "./scratch";
import { withTable } from "./table";

export interface FileCheck {
  reference: string;
  current: string;
  options?: ReadOptions;
  settings?: CheckSettings;
}

/** `onProgress` hears what is being done, and the share of the whole that is done. */
export function checkFiles(input: FileCheck, onProgress?: (doing: string, done: number) => void): Promise<CheckReport> {
  const settings = input.settings ?? {};
  const options = readingFor(settings, input.options);
  return withScratch(async (scratch) => {
    const headers = new Set<string>();
    const read = (path: string, like: ColumnHeading[], start: number): Promise<TableProfile> =>
      withTable(path, { ...options, schema: like }, (table) => {
        for (const header of table.headers) headers.add(nameKey(header));
        return profileTable(table, headingsOf(table, like), scratch, (rows) =>
          onProgress?.(`Reading ${path}`, start + 0.35 * Math.min(1, rows / table.likelyRows)),
        );
      }).catch((error) => {
        throw isDriftpenError(error) ? new DriftpenError(error.code, `${path}: ${error.message}`) : error;
      });
    const reference = await read(input.reference, [], 0);
    const current = await read(input.current, reference.headings, 0.35);

    const unknown = namesIn(options, settings).find((name) => !headers.has(nameKey(name)));
    if (unknown !== undefined) throw new DriftpenError("invalid_input", `Neither table has a column \`${unknown}\`.`);

    let compared = 0;
    const column: TableProfile["column"] = (name) => {
      onProgress?.("Comparing columns", 0.7 + (0.3 * compared++) / current.headings.length);
      return current.column(name);
    };
    return judgeProfiles(reference, { ...current, column }, spelledAs(reference.headings, settings));
  });
}

/** What the settings ask of the reader. */
export function readingFor({ ignore = [], types, id }: CheckSettings, options: ReadOptions = {}): ReadOptions {
  return {
    ...options,
    ignore: [...(options.ignore ?? []), ...ignore],
    types: { ...(id === undefined ? {} : { [id]: "identifier" }), ...options.types, ...types },
  };
}

/** A mistyped name would silently undo a setting. */
function namesIn({ ignore = [], categorical = [], types = {} }: ReadOptions, settings: CheckSettings): string[] {
  const { optional = [], predicted_class = [], column_thresholds = {} } = settings;
  return [ignore, categorical, optional, predicted_class, Object.keys({ ...types, ...column_thresholds })].flat();
}

/** Settings name columns in any letter case. */
function spelledAs(headings: ColumnHeading[], settings: CheckSettings): CheckSettings {
  const spell = (given: string): string => headings.find(({ name }) => nameKey(name) === nameKey(given))?.name ?? given;
  const { optional, predicted_class, column_thresholds = {} } = settings;
  return {
    ...settings,
    optional: optional?.map(spell),
    predicted_class: predicted_class && spell(predicted_class),
    column_thresholds: Object.fromEntries(Object.entries(column_thresholds).map(([name, own]) => [spell(name), own])),
  };
}
