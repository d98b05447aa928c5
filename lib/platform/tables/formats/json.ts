import type { DuckDBConnection } from "@duckdb/node-api";
import { sort } from "d3-array";
import { DriftpenError } from "@/lib/core/errors";
import { quoteText } from "@/lib/platform/sql";
import { queryRows, quotePath } from "@/lib/platform/tables/duckdb";
import { checkLimit, LIMITS } from "@/lib/platform/tables/limits";
import { among, inSchema, type Settled, staysWhole } from "@/lib/platform/tables/options";
import { readBytes, readTail } from "./bytes";
import type { PlainFile } from "./detect";
import { checkJsonLimits, MAY_EXCEED_SQL } from "./json-limits";
import { objectCounter } from "./row-limit";
import { sampledSource } from "./sampled";
import { SAMPLE_ROWS, type Source } from "./source";

const LONG_ROW_BYTES = 2 ** 13;
const SHAPE = 'JSON must be an array of rows, or a row a line, such as {"age": 41, "plan": "pro"}.';

/** A value's place in a row: a key, and then the keys inside it. */
type Path = string[];

/** JSON Lines, or one array of objects. Every value is read as its text, so that it is understood as a CSV cell is. */
export async function openJson(
  connection: DuckDBConnection,
  { path, isArray = false }: PlainFile,
  settled: Settled,
): Promise<Source> {
  // This size also sets that of the reader's buffers, and so how many wide rows are parsed at once.
  const file = `${quotePath(path)}, format = '${isArray ? "array" : "unstructured"}',
    compression = 'uncompressed', hive_partitioning = false, maximum_object_size = ${2 * LIMITS.rowBytes.most}`;
  // Parsing long rows takes so much memory that the reference goes first.
  if (objectCounter()(await readBytes(path, LONG_ROW_BYTES)) === 0) await settled();
  const objects = `read_json_objects(${file})`;
  const [[rows, areObjects, isDoubtful, mayNest, keys]] = await queryRows<
    [number, boolean, boolean, boolean, string[]]
  >(
    connection,
    `WITH shapes AS MATERIALIZED (
       SELECT is_object, keys, count(*) AS count, bool_or(doubtful) AS doubtful, bool_or(nests) AS nests,
         min(position) AS position FROM (
         SELECT starts_with(json, '{') AS is_object, json_keys(json) AS keys, ${MAY_EXCEED_SQL} AS doubtful,
           CASE WHEN contains(json[2:], '{') THEN regexp_matches(json, ':\\s*\\{') END AS nests,
           row_number() OVER () AS position FROM ${objects})
       GROUP BY is_object, keys),
     named AS (
       SELECT key, min(position * 1e6 + place) AS place
       FROM (SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place, position FROM shapes)
       GROUP BY key ORDER BY place LIMIT ${LIMITS.columns.most + 1})
     SELECT coalesce(sum(count), 0)::DOUBLE, coalesce(bool_and(is_object), true), bool_or(doubtful), bool_or(nests),
       (SELECT coalesce(list(key ORDER BY place), []) FROM named) FROM shapes`,
  ).catch(async (error) => {
    await checkJsonLimits(path, isArray);
    throw error;
  });
  // DuckDB takes an array that is cut short after a row for a whole one.
  const isCut =
    isArray &&
    !String((await readTail(path)).tail)
      .trimEnd()
      .endsWith("]");
  if (isDoubtful || isCut) await checkJsonLimits(path, isArray);
  if (!areObjects) throw new DriftpenError("invalid_input", SHAPE);
  checkLimit("columns", keys.length);
  if (keys.length === 0) return sampledSource(connection, objects, [], 0);

  const structure = mayNest
    ? await queryRows<[string]>(connection, `SELECT json_group_structure(json) FROM ${objects}`)
    : [];
  const nested = new Map(Object.entries(JSON.parse(structure[0]?.[0] ?? "{}")));
  const options = await settled();
  const [isWhole, isKnown] = [staysWhole(options), inSchema(options)];
  const paths = keys.flatMap((key) => leavesOf([key], nested.get(key), isWhole));
  const names = paths.map((path) => path.join("."));
  const isNamed = among(names);
  const omitted = names.some(isKnown) ? (options.reading?.sparse ?? []).filter((name) => !isNamed(name)) : [];
  const columns = [...names, ...omitted].map((header) => ({ header, holds: "text" as const }));

  const scan = cellsSql(file, [...paths, ...omitted.map((name) => [name])]);
  // One object that holds lists or objects is a wrapper around the rows, or a table written by columns.
  if (!isArray && rows === 1 && !names.some(isKnown)) {
    const lone = await firstCells(connection, scan, [...names.keys()]);
    if (mayNest || lone.some(([cell]) => cell.startsWith("["))) throw new DriftpenError("invalid_input", SHAPE);
  }
  checkLimit("columns", columns.length);
  return {
    ...sampledSource(connection, scan, columns, rows),
    samples: (indexes) => firstCells(connection, scan, indexes),
  };
}

/** A list stays one value, and so does an object with more keys than a table may have columns. */
export function leavesOf(path: Path, structure: unknown, isWhole: (name: string) => boolean): Path[] {
  const inner = structure instanceof Object && !Array.isArray(structure) ? Object.entries(structure) : [];
  if (inner.length === 0 || inner.length > LIMITS.columns.most || isWhole(path.join("."))) return [path];
  // Sorted, since the order in which DuckDB's threads meet the keys varies.
  return sort(inner, ([key]) => key).flatMap(([key, value]) => leavesOf([...path, key], value, isWhole));
}

/** Fetched as one text a row, which takes a fraction of the time and memory that a vector for each column does. */
async function firstCells(connection: DuckDBConnection, scan: string, indexes: number[]): Promise<string[][]> {
  const sql = `SELECT to_json([${indexes.map((i) => `c${i}`)}]) FROM (FROM ${scan} LIMIT ${SAMPLE_ROWS})`;
  const rows = (await queryRows<[string]>(connection, sql)).map(([row]): (string | null)[] => JSON.parse(row));
  return indexes.map((_, k) => rows.map((row) => row[k] ?? ""));
}

/** A pointer searches all of a row's keys, so pointers serve only where a value is nested or its key cannot name a column. */
function cellsSql(file: string, paths: Path[]): string {
  const keys = paths.flat();
  const usable = new Set(keys.filter((key) => /^[^\0]+$/.test(key)).map((key) => key.toLowerCase()));
  if (usable.size === paths.length && keys.length === paths.length) {
    const types = keys.map((key) => `${quoteText(key)}: 'VARCHAR'`);
    // The file is known to be valid, so the only error left to ignore is a repeated key, of which the first counts.
    return `(FROM read_json(${file}, records = true, ignore_errors = true, columns = {${types}})
      AS cells(${keys.map((_, i) => `c${i}`)}))`;
  }
  const pointers = paths.map((path) => quoteText(pointerTo(path)));
  return `(SELECT ${paths.map((_, i) => `cells[${i + 1}] AS c${i}`).join(", ")}
    FROM (SELECT json_extract_string(json, [${pointers.join(", ")}]) AS cells FROM read_json_objects(${file})))`;
}

export function pointerTo(path: Path): string {
  return path.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** Puts DuckDB's complaint about a JSON file in the user's terms. */
export function jsonRefusal(message: string): DriftpenError | null {
  if (!/JSON/.test(message)) return null;
  const [, row, cause] = /in (?:line|record\/value) (\d+): ([^.\n]*)/.exec(message) ?? [];
  const words = cause === "input length is 0" ? "a comma has no row after it" : cause;
  return new DriftpenError("invalid_input", row ? `The JSON is not valid near row ${row}: ${words}.` : SHAPE);
}
