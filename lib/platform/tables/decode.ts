import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import type { Column, Frame, NumericColumn } from "@/lib/core/frame";
import { bytesOf, eachChunk, isValid, validityOf } from "./chunks";
import { ColumnBuffer } from "./column-buffer";
import type { Digest } from "./digests";
import type { Cell } from "./formats/source";
import { LevelTable } from "./level-table";
import { checkLimit } from "./limits";
import { type Scratch, withScratch } from "./scratch";
import { type Expression, selectSql, within } from "./select";

/** A column to fetch: SQL that gives a DOUBLE, or a VARCHAR and how to clean it. */
export interface Wanted {
  name: string;
  sql: Expression;
  clean?: (text: string) => string | null;
}

/** A column whose numbers are its cells' sizes. */
export interface Digested {
  name: string;
  digest: Digest;
}

export interface Decoded {
  rows: number;
  /** Hands over one column, once. Its cells are good until the next call, which may use their memory again. */
  take(index: number): Column;
  /** Those of a digested column's cells, once. */
  takeHashes(index: number): NumericColumn | undefined;
  /** For each of the `counted` expressions, the texts that it gave, unless it gave only NULL. */
  found: (Found | undefined)[];
}

/** How many there were, and the first. */
interface Found extends Cell {
  count: number;
}

interface DecodeOptions {
  counted?: Expression[];
  likelyRows?: number;
  /** Some columns can be read without the others, so very many are read in several passes. */
  isColumnar?: boolean;
  onRows?: (rows: number) => void;
}

/** Where a column's cells go. */
interface Sink {
  buffer: ColumnBuffer;
  table?: LevelTable;
  digest?: Digest;
  hashes?: ColumnBuffer;
}

const MOST_BYTES_HELD = 192 * 2 ** 20;
/** Each column of a query takes a third of a megabyte in DuckDB, however few its rows. */
const MOST_COLUMNS_A_PASS = 700;

/** Copies a query's columns out of DuckDB in row order. */
export async function decode(
  connection: DuckDBConnection,
  from: string,
  wanted: (Wanted | Digested)[],
  scratch: Scratch,
  { counted = [], likelyRows = 0, isColumnar, onRows }: DecodeOptions = {},
): Promise<Decoded> {
  const digests = wanted.filter((column) => "digest" in column).length;
  const share = 8 * Math.floor(MOST_BYTES_HELD / 8 / (wanted.length + digests));
  const bufferOf = (width: number): ColumnBuffer => new ColumnBuffer(width * 1.1 * likelyRows, share, scratch());
  const sinks = wanted.map((column): Sink => {
    if ("digest" in column) return { buffer: bufferOf(8), digest: column.digest, hashes: bufferOf(8) };
    return column.clean ? { buffer: bufferOf(4), table: new LevelTable(column.clean) } : { buffer: bufferOf(8) };
  });
  const found: Decoded["found"] = [];
  const passes = isColumnar ? Math.max(1, Math.ceil(wanted.length / MOST_COLUMNS_A_PASS)) : 1;
  let rows = 0;
  for (let pass = 0; pass < passes; pass++) {
    const ofPass = <Item>(items: Item[]): Item[] => items.filter((_, i) => i % passes === pass);
    const [selected, filled, tallied] = [
      ofPass(wanted).flatMap(selectedFor),
      ofPass(sinks),
      ofPass([...counted.keys()]),
    ];
    rows = 0;
    const use = (chunk: DuckDBDataChunk): void => {
      copyChunk(chunk, filled);
      for (const [k, i] of tallied.entries()) found[i] = tally(found[i], chunk, selected.length + k, rows);
      rows += chunk.rowCount;
      checkLimit("rows", rows);
      onRows?.((pass * likelyRows + rows) / passes);
    };
    await eachChunk(connection, selectSql([...selected, ...ofPass(counted)], from), use, digests > 0);
  }
  let gathered: ArrayBuffer | undefined;
  const room = (): ArrayBuffer => {
    gathered ??= new ArrayBuffer(8 * rows);
    return gathered;
  };
  return {
    rows,
    found,
    take(index) {
      const { buffer } = sinks[index].buffer.take(room);
      const [{ name }, { table }] = [wanted[index], sinks[index]];
      if (!table) return { kind: "numeric", name, values: new Float64Array(buffer, 0, rows) };
      return { kind: "categorical", name, codes: new Int32Array(buffer, 0, rows), levels: table.levels };
    },
    takeHashes(index) {
      const bytes = sinks[index].hashes?.take(() => new ArrayBuffer(8 * rows));
      return bytes && { kind: "numeric", name: wanted[index].name, values: new Float64Array(bytes.buffer, 0, rows) };
    },
  };
}

function selectedFor(column: Wanted | Digested): Expression[] {
  if ("digest" in column) return column.digest.selected;
  return column.clean ? [within(column.sql, (text) => `hash(${text})`), column.sql] : [orNaN(column.sql)];
}

export function orNaN(number: Expression): Expression {
  return within(number, (value) => `coalesce(${value}, 'NaN'::DOUBLE)`);
}

export function decodeFrame(connection: DuckDBConnection, from: string, wanted: Wanted[]): Promise<Frame> {
  return withScratch(async (scratch) => {
    const { rows, take } = await decode(connection, from, wanted, scratch);
    // Copied to size, since a message between threads carries an array's spare room too.
    const columns = wanted.map((_, index) => {
      const column = take(index);
      return column.kind === "numeric"
        ? { ...column, values: column.values.slice() }
        : { ...column, codes: column.codes.slice() };
    });
    return { rows, columns };
  });
}

function copyChunk(chunk: DuckDBDataChunk, sinks: Sink[]): void {
  const rows = chunk.rowCount;
  let vector = 0;
  for (const { buffer, table, digest, hashes } of sinks) {
    if (digest && hashes) {
      const read = digest.read(chunk, vector);
      vector += digest.selected.length;
      buffer.extend(8 * rows).set(new Uint8Array(read.sizes.buffer, read.sizes.byteOffset, 8 * rows));
      hashes.extend(8 * rows).set(new Uint8Array(read.hashes.buffer, read.hashes.byteOffset, 8 * rows));
      continue;
    }
    const bytes = bytesOf(chunk, vector++, 8);
    if (!table) {
      buffer.extend(8 * rows).set(bytes);
      continue;
    }
    const texts = vector++;
    const room = buffer.extend(4 * rows);
    table.encode(
      new Int32Array(bytes.buffer, bytes.byteOffset, 2 * rows),
      (row) => chunk.getColumnVector(texts).getItem(row) as string | null,
      new Int32Array(room.buffer, room.byteOffset, rows),
    );
  }
}

function tally(before: Found | undefined, chunk: DuckDBDataChunk, vector: number, firstRow: number): Found | undefined {
  const rows = chunk.rowCount;
  const bits = validityOf(duckdb.data_chunk_get_vector(chunk.chunk, vector), rows);
  let found = before;
  for (let row = 0; row < rows; row++) {
    if (!isValid(bits, row)) continue;
    found ??= { count: 0, row: firstRow + row, text: chunk.getColumnVector(vector).getItem(row) as string };
    found.count++;
  }
  return found;
}
