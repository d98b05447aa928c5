// Spans and logs are joined in the database, by the span's id, and become a batch once a minute or when a check is due.
import { writeFile } from "node:fs/promises";
import { and, eq, lt, ne, sql } from "drizzle-orm";
import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import { type Call, prepareCall } from "@/lib/core/traffic/calls";
import { readTelemetry, type Telemetry } from "@/lib/core/traffic/telemetry";
import { shortened } from "@/lib/core/words";
import { findModel, type Model } from "@/lib/features/models/queries/models";
import { MINUTE, shiftTime } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { recentCalls } from "@/lib/platform/db/schema/traffic";
import { type Tx, write } from "@/lib/platform/db/write";
import { enqueueJob } from "@/lib/platform/jobs/enqueue";
import { withScratch } from "@/lib/platform/tables/scratch";
import { inTurn } from "@/lib/platform/turns";
import { addBatch } from "./add-batch";
import { addLabels } from "./add-labels";
import { AHEAD } from "./fit-rows";
import type { Upload } from "./upload";

/** Longer than exporters go on trying. */
const REMEMBERED_MS = 15 * MINUTE;
const MOST_CALLS_A_BATCH = 2000;
const SPAN_ID = /^(?!0+$)[0-9a-f]{16}$/;

export interface Rejection {
  rejected: number;
  reason: string;
}

/** Stores what can be stored, and counts what cannot. With no `name`, calls go to the model named as their service is. */
export async function takeTelemetry(ctx: Context, sent: Telemetry[], name?: string): Promise<Rejection> {
  permit(ctx, "ingest");
  const rejection = { rejected: 0, reason: "" };
  const reject = (count: number, reason: string): unknown =>
    count > 0 && Object.assign(rejection, { rejected: rejection.rejected + count, reason });
  const isSound = ({ id = "", time }: Call): boolean =>
    SPAN_ID.test(id) && (time === undefined || Date.parse(time) < +ctx.clock() + AHEAD.log);

  for (const [service, all] of Map.groupBy(sent, ({ resource }) => name ?? String(resource["service.name"] ?? ""))) {
    const model = await findModel(ctx, service);
    const parts = all.flatMap((each) => readTelemetry(each, model?.columns.segments));
    if (model?.kind !== "traffic" || model.state === "archived") {
      const reason = `No active model of kind traffic is named "${shortened(service, 200)}".`;
      if (name !== undefined) throw new DriftpenError("not_found", reason);
      reject(parts.length, reason);
      continue;
    }
    const sound = parts.filter(isSound);
    reject(parts.length - sound.length, "A call needs a span id, and a time that is not far in the future.");
    const { feedback = [], calls = [] } = Object.groupBy(sound, (part) => ("feedback" in part ? "feedback" : "calls"));
    if (calls.length > 0) await write(ctx, (tx) => remember(tx, model, calls));
    if (feedback.length > 0) await asUpload(feedback, (upload) => addLabels(ctx, model.name, upload));
  }
  return rejection;
}

async function remember(tx: Tx, model: Model, parts: Call[]): Promise<void> {
  // A request's own parts are joined first: a repeat of it then changes nothing, though its messages overwrite each other.
  const calls = new Map<Call["id"], Call>();
  for (const part of parts) {
    const given = Object.entries(prepareCall(part, model.settings.text)).filter(([, cell]) => cell !== undefined);
    calls.set(part.id, { ...calls.get(part.id), ...Object.fromEntries(given) });
  }
  await tx.db.run(sql`
    insert into ${recentCalls} (model_id, call_id, cells, updated_at)
    select ${model.id}, value ->> 'id', value, ${tx.now} from json_each(${JSON.stringify([...calls.values()])}) where true
    on conflict do update
      set cells = json_patch(cells, excluded.cells), revision = revision + 1, updated_at = excluded.updated_at
      where json_patch(cells, excluded.cells) <> json(cells)`);
  await askForFiling(tx, model);
}

function askForFiling(tx: Tx, { id, name: model_name }: Model): Promise<void> {
  const options = { model_name, key: `file_calls:${id}`, run_at: shiftTime(tx.now, MINUTE) };
  return enqueueJob(tx, "file_calls", { model_name }, options);
}

/** The `file_calls` job, and the first step of a check. A call of which more has been heard since corrects its row. */
export async function fileCalls(ctx: Context, { model_name }: { model_name: string }): Promise<void> {
  const model = await findModel(ctx, model_name);
  if (model?.kind !== "traffic") return;
  const { model_id, cells, revision, filed_revision, updated_at } = recentCalls;
  const isOwn = eq(model_id, model.id);
  const hasSpan = sql`${cells} ->> 'time' not null`;
  const isWaiting = and(isOwn, ne(revision, filed_revision), hasSpan);

  await inTurn(`file_calls:${ctx.dataDir}:${model.id}`, async () => {
    for (let isDone = model.state === "archived"; !isDone;) {
      const waiting = await ctx.db.select().from(recentCalls).where(isWaiting).limit(MOST_CALLS_A_BATCH);
      if (waiting.length === 0) break;
      const read = JSON.stringify(waiting.map((call) => [call.call_id, call.revision]));
      const alongside = async ({ db }: Tx): Promise<void> => {
        // Not UPDATE FROM, for which SQLite reads the whole list once for each call.
        await db.run(sql`update ${recentCalls} set filed_revision = revision where ${isOwn}
                         and (call_id, revision) in (select value ->> 0, value ->> 1 from json_each(${read}))`);
      };
      await asUpload(
        waiting.map((call) => ({ latency_ms: null, ...call.cells })),
        (upload) => addBatch(ctx, model_name, { ...upload, alongside }, { replace: true, isRoutine: true }),
      );
      isDone = waiting.length < MOST_CALLS_A_BATCH;
    }
  });
  await write(ctx, async (tx) => {
    const isOld = lt(updated_at, shiftTime(tx.now, -REMEMBERED_MS));
    await tx.db.delete(recentCalls).where(and(isOwn, isOld, sql`not (${isWaiting})`));
    if (model.state !== "archived" && (await tx.db.$count(recentCalls, isOwn)) > 0) await askForFiling(tx, model);
  });
}

function asUpload(rows: object[], use: (upload: Upload) => Promise<unknown>): Promise<unknown> {
  return withScratch(async (scratch) => {
    const path = scratch();
    await writeFile(path, JSON.stringify(rows));
    return use({ path });
  });
}
