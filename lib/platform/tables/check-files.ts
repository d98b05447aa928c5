import { nameKey } from "@/lib/core/checks/column-kinds";
import type { ColumnHeading, TableProfile } from "@/lib/core/checks/profile";
import type { CheckReport } from "@/lib/core/checks/report";
import type { CheckSettings } from "@/lib/core/checks/settings";
import { type TableSummary, withSummary } from "@/lib/core/checks/summary";
import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import { rowLabelsOf } from "@/lib/core/models/row-labels";
import { judgeTables } from "./judge-tables";
import type { Reading, ReadOptions } from "./options";
import { headingsOf, profileTable } from "./profile-table";
import { withScratch } from "./scratch";
import { MOST_COLUMNS_FOR_ALL_CORES, type Table, withTable } from "./table";

export interface FileCheck {
  reference: string;
  current: string;
  options?: ReadOptions;
  settings?: CheckSettings;
  /** The reference's and the current table's, where a file is only a sample. */
  summaries?: (TableSummary | undefined)[];
}

/** What the current table is read by. */
type Known = { schema: ColumnHeading[]; reading: Reading };
type Read = (side: number, like?: Promise<Known>, planned?: (known: Known) => void) => Promise<TableProfile>;

const READING_SHARE = 0.7;

/** `onProgress` hears what is being done, and the share of the whole that is done. */
export function checkFiles(input: FileCheck, onProgress?: (doing: string, done: number) => void): Promise<CheckReport> {
  const settings = input.settings ?? {};
  const options = readingFor(settings, input.options);
  return withScratch(async (scratch) => {
    await using open = new AsyncDisposableStack();
    const headers = new Set<string>();
    const done = [0, 0];
    const read: Read = (side, like, planned) => {
      const path = [input.reference, input.current][side];
      const named = (error: unknown): unknown =>
        isDriftpenError(error) ? new DriftpenError(error.code, `${path}: ${error.message}`) : error;
      const onRows = (table: Table, rows: number): void => {
        done[side] = Math.min(1, rows / table.likelyRows);
        onProgress?.("Reading rows", (READING_SHARE * (done[0] + done[1])) / 2);
      };
      const [profile, judged] = [Promise.withResolvers<TableProfile>(), Promise.withResolvers<void>()];
      const work = async (table: Table): Promise<TableProfile> => {
        for (const header of table.headers) headers.add(nameKey(header));
        const headings = headingsOf(table, (await like)?.schema);
        planned?.({ schema: headings, reading: table.reading });
        const refusalFor = (error: unknown): unknown => named(table.refusalFor(error));
        const profiling = { staysOpen: true, onRows: (rows: number) => onRows(table, rows) };
        const made = await profileTable({ ...table, refusalFor }, headings, scratch, profiling);
        if (!made.readInTurn) return made;
        // It is still being read, so the table stays open until it has been judged.
        profile.resolve(made);
        await judged.promise;
        return made;
      };
      const closed = withTable(path, options, work, like).then(profile.resolve, (error) =>
        profile.reject(named(error)),
      );
      open.defer(() => {
        judged.resolve();
        return closed;
      });
      return profile.promise;
    };
    const [reference, current] = (await readTogether(read)).map((file, side) =>
      withSummary(file, input.summaries?.[side]),
    );

    const unknown = namesIn(options, settings).find((name) => !headers.has(nameKey(name)));
    if (unknown !== undefined) throw new DriftpenError("invalid_input", `Neither table has a column \`${unknown}\`.`);

    return await judgeTables(reference, current, spelledAs(reference.headings, settings), (share) =>
      onProgress?.("Comparing columns", READING_SHARE + (1 - READING_SHARE) * share),
    );
  });
}

/**
 * The current table is opened at once, and waits only for the reference's first rows, unless two scans would be too
 * wide for the memory. The reference's error comes first.
 */
async function readTogether(read: Read): Promise<TableProfile[]> {
  let reference!: Promise<TableProfile>;
  const known = new Promise<Known>((planned, failed) => {
    reference = read(0, undefined, planned);
    reference.catch(failed);
  });
  const turn = known.then(async (like) => {
    if (like.schema.length > MOST_COLUMNS_FOR_ALL_CORES) await reference;
    return like;
  });
  const current = read(1, turn);
  await Promise.allSettled([turn, reference, current]);
  return [await reference, await current];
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
  const { optional = [], predicted_class, column_thresholds = {} } = settings;
  return {
    ...settings,
    optional: [...optional.map(spell), ...rowLabelsOf(headings)],
    predicted_class: predicted_class && spell(predicted_class),
    column_thresholds: Object.fromEntries(Object.entries(column_thresholds).map(([name, own]) => [spell(name), own])),
  };
}
