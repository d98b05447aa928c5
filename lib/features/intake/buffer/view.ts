// What one process knows of a model's stored and buffered rows. Others write too, so each commit first tests it.
import { and, eq, inArray, sql } from "drizzle-orm";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context, Reader } from "@/lib/platform/context";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import { MIB } from "@/lib/platform/memory";
import { KnownNames, type Name } from "./known-names";

type Kind = (typeof bufferedGroups.$inferSelect)["kind"];

/** Between them, these change whenever a name comes or goes. */
interface Marks {
  files: string;
  first_group: number | null;
  last_group: number | null;
}

/** At either of these the buffer becomes a file. */
const FULL = { rows: 2500, characters: 8 * MIB };

const BURST_UPLOADS = 250;

export class BufferView {
  readonly names = new KnownNames();
  /** Null until the files' names are held. */
  #files: string | null = null;
  #groups: Omit<Marks, "files"> = { first_group: null, last_group: null };
  /** False from the start of a commit until it has succeeded. */
  #isSettled = false;
  #held = { batch: 0, labels: 0, uploads: 0, characters: 0 };

  get isUsable(): boolean {
    return this.#files !== null;
  }

  get isFull(): boolean {
    const { batch, labels, characters } = this.#held;
    return batch + labels >= FULL.rows || characters >= FULL.characters;
  }

  /** Whether it holds a burst of uploads, and not a few that may each be large. */
  get isWorthFlushing(): boolean {
    return this.#held.uploads >= BURST_UPLOADS;
  }

  get hasLabels(): boolean {
    return this.#held.labels > 0;
  }

  /** It is not usable afterwards if there is no such model, or its names are more than `room`. */
  async readFiles(ctx: Context, model: Model | undefined, room: number): Promise<void> {
    [this.#files, this.#isSettled] = [null, false];
    if (!model) return;
    // Before the files are listed, so that a change between the two is seen by the next commit.
    const { files } = await marksOf(ctx, model);
    try {
      if (await this.names.readFiles(ctx, model, room)) this.#files = files;
    } catch (err) {
      ctx.log.warn({ err, model_name: model.name }, "could not read the names of stored rows, so uploads become files");
    }
  }

  /** Opens a commit, and catches up with the buffer. False if the files have changed, and must be read first. */
  async begin(tx: Reader, model: Model): Promise<boolean> {
    const { files, first_group, last_group } = await marksOf(tx, model);
    if (files !== this.#files) return false;
    const isCurrent =
      this.#isSettled && first_group === this.#groups.first_group && last_group === this.#groups.last_group;
    [this.#groups, this.#isSettled] = [{ first_group, last_group }, false];
    if (isCurrent) return true;

    this.names.clearBuffered();
    this.#held = { batch: 0, labels: 0, uploads: 0, characters: 0 };
    const { kind, rows, receipts, names, json, model_id } = bufferedGroups;
    const groups = await tx.db
      .select({
        kind,
        rows,
        names,
        uploads: sql<number>`json_array_length(${receipts})`,
        characters: sql<number>`length(${json})`,
      })
      .from(bufferedGroups)
      .where(and(eq(model_id, model.id), inArray(kind, ["batch", "labels"])));
    for (const group of groups) this.add(group.kind, group);
    return true;
  }

  add(
    kind: Kind,
    { names, rows, uploads, characters }: { names: Name[] } & Record<"rows" | "uploads" | "characters", number>,
  ): void {
    this.names.addBuffered(names);
    this.#held[kind === "labels" ? kind : "batch"] += rows;
    this.#held.uploads += uploads;
    this.#held.characters += characters;
  }

  /** What was added has been written as this group. */
  wrote(id: number): void {
    this.#groups = { first_group: this.#groups.first_group ?? id, last_group: id };
  }

  settle(): void {
    this.#isSettled = true;
  }
}

/** An upload changes the files that no index covers, retention their number, and a removal the model's revision. */
async function marksOf({ db }: Reader, { id, revision, columns }: Model): Promise<Marks> {
  const files = columns.id
    ? sql`(select count(*) from row_files where model_id = ${id}) ||
        (select coalesce(group_concat(path), '') from row_files where model_id = ${id} and index_id is null)`
    : sql`''`;
  const groups = sql`from ${bufferedGroups} where model_id = ${id} and kind in ('batch', 'labels') order by id`;
  const marks = await db.get<Marks>(
    sql`select ${files} as files, (select id ${groups} limit 1) as first_group, (select id ${groups} desc limit 1) as last_group`,
  );
  return { ...marks, files: JSON.stringify([id, revision, columns, marks.files]) };
}
