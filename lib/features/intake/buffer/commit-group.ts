// One commit for many small uploads. A statement costs far more than a row does, so each serves the whole group.
import { sum } from "d3-array";
import { and, eq, inArray, sql } from "drizzle-orm";
import type { Actor } from "@/lib/core/access";
import { isDriftpenError } from "@/lib/core/errors";
import type { Receipt } from "@/lib/features/intake/add-batch";
import type { LabelCounts } from "@/lib/features/intake/add-labels";
import { requireInputs } from "@/lib/features/intake/fit-roles";
import { findAwaited } from "@/lib/features/intake/logged-version";
import { featuresOf } from "@/lib/features/intake/queries/columns";
import { describeModel, findModel, type Model } from "@/lib/features/models/queries/models";
import { audit } from "@/lib/platform/db/audit";
import { bufferedGroups } from "@/lib/platform/db/schema/buffer";
import { batches, labelFiles } from "@/lib/platform/db/schema/datasets";
import type { Tx } from "@/lib/platform/db/write";
import { type Admitted, admitLabels, admitRows } from "./admit";
import { askForLabelFlush } from "./flush";
import { plainRowsOf } from "./plain";
import type { SmallTable } from "./small-table";
import type { BufferView } from "./view";

export interface SmallUpload {
  kind: "batch" | "labels";
  table: SmallTable;
  actor: Actor;
  key?: string;
  digests?: string[];
}

type Taken = SmallUpload & Admitted & { matched?: number };
type Answer = Receipt | LabelCounts;

/** Gives each upload's answer, or null for one that the buffer does not take. Null in all if the view is out of date. */
export async function commitGroup(
  tx: Tx,
  name: string,
  view: BufferView,
  uploads: SmallUpload[],
): Promise<(Answer | null)[] | null> {
  const model = await findModel(tx, name);
  if (!model || !(await view.begin(tx, model))) return null;
  const plain = plainRowsOf(model, Date.parse(tx.now));
  if (!plain) return uploads.map(() => null);
  const keyed = await findKeyed(tx, model, uploads);
  const isOfNote = await testOfVersions(tx, model);
  const hasInputs = testOfInputs(tx, model);
  const hadLabels = view.hasLabels;

  const answers = new Map<SmallUpload, Answer>();
  const taken = new Map<SmallUpload, Taken>();
  for (const upload of uploads) {
    const { kind, table, key, digests } = upload;
    if (key !== undefined && keyed.has(key)) {
      const earlier = keyed.get(key);
      if (earlier?.digests?.some((digest) => digests?.includes(digest))) answers.set(upload, earlier.receipt);
      continue;
    }
    const isPlain =
      kind === "batch"
        ? table.rows.every(plain.isRow) && !table.rows.some(isOfNote) && (await hasInputs(table))
        : table.rows.every(plain.isLabel);
    const admitted = isPlain && (kind === "batch" ? admitRows : admitLabels)(model, view.names, table);
    if (!admitted) continue;
    view.add(kind, { ...admitted, uploads: 1, characters: admitted.json.length });
    taken.set(upload, { ...upload, ...admitted });
    if (key !== undefined) keyed.set(key, null);
  }

  for (const [kind, entries] of Map.groupBy(taken, ([upload]) => upload.kind)) {
    const stored = await store(
      tx,
      model,
      kind,
      entries.map(([, each]) => each),
    );
    view.wrote(stored.id);
    for (const [index, [upload]] of entries.entries()) answers.set(upload, stored.answers[index]);
  }
  if (view.hasLabels && !hadLabels) await askForLabelFlush(tx, model);
  return uploads.map((upload) => answers.get(upload) ?? null);
}

/** The batches that have had these uploads' keys. */
async function findKeyed(
  { db }: Tx,
  model: Model,
  uploads: SmallUpload[],
): Promise<Map<string | null, { digests: string[] | null; receipt: Receipt } | null>> {
  const keys = uploads.flatMap(({ key }) => key ?? []);
  if (keys.length === 0) return new Map();
  const { id, idempotency_key: key, digests, rows, remarks, model_id } = batches;
  const found = await db
    .select({ id, key, digests, rows, remarks })
    .from(batches)
    .where(and(eq(model_id, model.id), inArray(key, keys)));
  return new Map(
    found.map(({ id, key, digests, rows, remarks }) => [key, { digests, receipt: { batch_id: id, rows, ...remarks } }]),
  );
}

/** Picks out the rows whose version tells the registry something, which must not wait in a buffer. */
async function testOfVersions(tx: Tx, { name, columns }: Model): Promise<(row: Record<string, unknown>) => boolean> {
  const { version } = columns;
  if (!version) return () => false;
  const model = await describeModel(tx, name);
  return (row) => (row[version] ?? null) !== null && findAwaited(model, String(row[version]).trim()) !== undefined;
}

/** Only a table that lacks some feature costs a query. */
function testOfInputs(tx: Tx, model: Model): (table: SmallTable) => Promise<boolean> {
  const features = featuresOf(model);
  return async ({ rows }) => {
    if (features.every(({ name }) => Object.hasOwn(rows[0], name))) return true;
    const schema = (model.schema ?? []).filter(({ name }) => rows.some((row) => Object.hasOwn(row, name)));
    return requireInputs(tx, model, "batch", { schema, rows: rows.length }).then(
      () => true,
      (error) => (isDriftpenError(error) ? false : Promise.reject(error)),
    );
  };
}

async function store(
  tx: Tx,
  model: Model,
  kind: SmallUpload["kind"],
  taken: Taken[],
): Promise<{ id: number; answers: Answer[] }> {
  const listed = JSON.stringify(taken.map(({ rows, key, digests }) => ({ rows, key, digests })));
  const [shared, each] = [sql`${model.id}, ${tx.now}, value ->> 'rows'`, sql`json_each(${listed}) order by key`];
  const { lastInsertRowid } = await tx.db.run(
    kind === "batch"
      ? sql`insert into ${batches} (model_id, created_at, rows, idempotency_key, digests)
            select ${shared}, value ->> 'key', value -> 'digests' from ${each}`
      : sql`insert into ${labelFiles} (model_id, created_at, rows) select ${shared} from ${each}`,
  );
  // One statement's rows get consecutive ids.
  const receipts = taken.map(({ rows }, index) => ({ id: Number(lastInsertRowid) - taken.length + 1 + index, rows }));
  const answerOf = (id: number, rows: number, matched: number): Answer =>
    kind === "batch" ? { batch_id: id, rows } : { matched, unmatched: rows - matched };

  const group = await tx.db.insert(bufferedGroups).values({
    model_id: model.id,
    kind,
    rows: sum(taken, ({ rows }) => rows),
    created_at: tx.now,
    receipts,
    names: taken.flatMap(({ names }) => names),
    json: taken.map(({ json }) => json).join(","),
  });
  // One entry for each sender, which names the first of its uploads.
  for (const own of Map.groupBy(taken, ({ actor }) => `${actor.channel}:${actor.name}`).values()) {
    const [rows, matched] = [sum(own, (each) => each.rows), sum(own, (each) => each.matched)];
    const { id } = receipts[taken.indexOf(own[0])];
    const detail = {
      ...(kind === "labels" && { label_file_id: id }),
      ...answerOf(id, rows, matched),
      uploads: own.length,
    };
    await audit({ ...tx, actor: own[0].actor }, kind === "batch" ? "batch.added" : "labels.added", model.name, detail);
  }
  return {
    id: Number(group.lastInsertRowid),
    answers: receipts.map(({ id, rows }, index) => answerOf(id, rows, taken[index].matched ?? 0)),
  };
}
