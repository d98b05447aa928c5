import { isRowCounter } from "@/lib/core/checks/column-kinds";
import type { ReferenceOutline } from "@/lib/core/checks/cuts";
import type { Summary } from "@/lib/core/checks/summary";
import { quoteName } from "@/lib/platform/sql";
import { SAMPLE_ROWS } from "@/lib/platform/tables/formats/source";
import type { ReadOptions, Schema } from "@/lib/platform/tables/options";
import { copyRows } from "./copy";
import { allRows } from "./database";
import { isTime, type Selection, selectSql } from "./select";
import { summarise } from "./summarise";

interface Reading {
  options: ReadOptions;
  id?: string;
  /** For a window. It is called only if the window has to be summarised. */
  reference?: () => Promise<ReferenceOutline>;
}

/** Leaves a table's rows in a Parquet file. If it has more than may be copied, they are a sample, with a summary. */
export async function fetchTable(selection: Selection, path: string, reading: Reading): Promise<Summary | undefined> {
  const { database, from, columns } = selection;
  const { sampleRows } = database;
  const { id } = reading;
  const [[rows]] = sampleRows === null ? [[0]] : await allRows<[number]>(database, `SELECT count(*) FROM ${from}`);
  // A cluster's rows come in no order of their own.
  const time = selection.time ?? (sampleRows === null ? undefined : columns.find(isTime));
  const isWhole = sampleRows === null || rows <= sampleRows;
  const picked = isWhole ? from : `(SELECT * FROM ${from} ORDER BY random() LIMIT ${sampleRows})`;
  const order = time ? ` ORDER BY ${quoteName(time.name)}` : "";
  await copyRows(selection, path, { id, sql: selectSql({ ...selection, from: picked }) + order });
  if (isWhole) return undefined;

  const reference = await reading.reference?.();
  const options = reference
    ? reading.options
    : { ...reading.options, schema: reading.options.schema ?? (await findCounters(selection)) };
  return { rows, is_ordered: time !== undefined, ...(await summarise(selection, { path, options, reference })) };
}

/** A row counter is known by its steps of one, which a sample does not keep. */
async function findCounters(selection: Selection): Promise<Schema> {
  const columns = selection.columns.filter(({ kind }) => kind === "integer");
  if (columns.length === 0) return [];
  const first = await allRows(selection.database, `${selectSql({ ...selection, columns })} LIMIT ${SAMPLE_ROWS}`);
  return columns
    .filter(({ name }, index) =>
      isRowCounter(
        name,
        first.flatMap((row) => (row[index] === null ? [] : Number(row[index]))),
      ),
    )
    .map(({ name }) => ({ name, type: "identifier" }));
}
