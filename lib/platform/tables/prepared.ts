import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { withoutValues } from "@/lib/core/checks/compare";
import { outlineOf, type ReferenceOutline } from "@/lib/core/checks/cuts";
import { judgeProfiles } from "@/lib/core/checks/judge";
import type { ColumnHeading, ColumnProfile, TableProfile } from "@/lib/core/checks/profile";
import type { CheckReport } from "@/lib/core/checks/report";
import type { CheckSettings } from "@/lib/core/checks/settings";
import { type TableSummary, withSummary } from "@/lib/core/checks/summary";
import { DriftpenError } from "@/lib/core/errors";
import { sortedFinite } from "@/lib/core/statistics/sort";
import { readingFor } from "./check-files";
import { judgeTables } from "./judge-tables";
import type { ReadOptions, Schema } from "./options";
import { headingsOf, profileTable } from "./profile-table";
import { withScratch } from "./scratch";
import { schemaOf, withStoredTable } from "./table";

/**
 * A prepared reference is this line, each column's profile, an index, and the index's length in four bytes. Profiles and
 * index are in V8's serialisation, which later versions of Node keep reading. A change to `ColumnProfile` needs a new version,
 * unless it only adds an optional key.
 */
const SIGNATURE = Buffer.from("driftpen reference 1\n");

interface Index {
  rows: number;
  headings: ColumnHeading[];
  /** The first release stored the whole table's share alone. */
  repeated_share?: number;
  repeated_shares?: number[];
  /** Where each column's profile starts, and where the last one ends. */
  offsets: number[];
  /** How many of a column's last bytes are its `numbers.all`, as they lie in memory. The first release serialised them. */
  value_bytes?: number[];
}

/** Profiles stored tables once, so that a check reads and profiles only its window. */
export function prepareReference(input: {
  paths: string[];
  destination: string;
  settings: CheckSettings;
  summary?: TableSummary;
}): Promise<void> {
  return withScratch(async (scratch) => {
    const profile = await withStoredTable(input.paths, readingFor(input.settings), async (table) =>
      withSummary(await profileTable(table, headingsOf(table), scratch), input.summary),
    );
    const { rows, headings } = profile;
    const file = await open(input.destination, "w");
    try {
      await file.appendFile(SIGNATURE);
      const offsets = [SIGNATURE.length];
      const value_bytes: number[] = [];
      for (const [i, { name }] of headings.entries()) {
        const column = profile.column(name);
        // In order, they cost a check next to nothing.
        const values = sortedFinite(column.numbers?.all ?? new Float64Array());
        const bytes = serialize(withoutValues(column));
        await file.appendFile(bytes);
        await file.appendFile(values);
        value_bytes.push(values.byteLength);
        offsets.push(offsets[i] + bytes.length + values.byteLength);
      }
      const repeated_shares = profile.repeatedShares();
      const index = serialize({ rows, headings, repeated_shares, offsets, value_bytes } satisfies Index);
      const length = Buffer.alloc(4);
      length.writeUInt32LE(index.length);
      await file.appendFile(Buffer.concat([index, length]));
    } finally {
      await file.close();
    }
  });
}

/** Checks stored tables, as one window, against a prepared reference. */
export function checkWindow(input: {
  prepared: string;
  paths: string[];
  settings: CheckSettings;
  summary?: TableSummary;
}): Promise<CheckReport> {
  const { prepared, paths, settings } = input;
  return withScratch(async (scratch) => {
    const file = openSync(prepared, "r");
    try {
      const reference = readPrepared(file);
      const { headings } = reference;
      if (paths.length === 0) return judgeProfiles(reference, { ...reference, rows: 0, headings: [] }, settings);
      return await withStoredTable(paths, { ...readingFor(settings), schema: headings }, async (table) => {
        const current = await profileTable(table, headingsOf(table, headings), scratch, { staysOpen: true });
        return judgeTables(reference, withSummary(current, input.summary), settings);
      });
    } finally {
      closeSync(file);
    }
  });
}

export function outlinePrepared({ prepared }: { prepared: string }): ReferenceOutline {
  const file = openSync(prepared, "r");
  try {
    return outlineOf(readPrepared(file));
  } finally {
    closeSync(file);
  }
}

export function readPreparedSchema({ prepared }: { prepared: string }): Schema {
  const file = openSync(prepared, "r");
  try {
    return readPrepared(file).headings.map(({ name, type }) => ({ name, type }));
  } finally {
    closeSync(file);
  }
}

/** The columns of stored tables, with the types that a check would give them. */
export function readStoredSchema({ paths, options }: { paths: string[]; options: ReadOptions }): Promise<Schema> {
  return withStoredTable(paths, options, async (table) => schemaOf(table));
}

function readPrepared(file: number): TableProfile {
  const read = (start: number, end: number): Buffer => {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  };
  if (!read(0, SIGNATURE.length).equals(SIGNATURE)) {
    throw new DriftpenError(
      "conflict",
      "The stored reference is damaged, or is from a later Driftpen. Upload it again.",
    );
  }
  const end = fstatSync(file).size - 4;
  const {
    rows,
    headings,
    repeated_share = 0,
    repeated_shares,
    offsets,
    value_bytes = [],
  }: Index = deserialize(read(end - read(end, end + 4).readUInt32LE(), end));
  // One column after another uses it, since fresh memory costs more than the reading does.
  let room: ArrayBuffer | undefined;
  return {
    rows,
    headings,
    repeatedShares: () => repeated_shares ?? [repeated_share],
    column(name): ColumnProfile {
      const at = headings.findIndex((heading) => heading.name === name);
      const valuesStart = offsets[at + 1] - (value_bytes[at] ?? 0);
      const profile: ColumnProfile = deserialize(read(offsets[at], valuesStart));
      if (profile.numbers && value_bytes[at]) {
        room ??= new ArrayBuffer(Math.max(...value_bytes));
        profile.numbers.all = new Float64Array(room, 0, value_bytes[at] / Float64Array.BYTES_PER_ELEMENT);
        readSync(file, profile.numbers.all, { position: valuesStart });
      }
      return profile;
    },
  };
}
