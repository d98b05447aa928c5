import type { RunnableConfig } from "@langchain/core/runnables";
import {
  type BaseCheckpointSaver,
  type Checkpoint,
  type CheckpointPendingWrite,
  type CheckpointTuple,
  maxChannelVersion,
  TASKS,
} from "@langchain/langgraph-checkpoint";
import { and, eq, or } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/open";
import { type checkpoints, checkpointValues, checkpointWrites } from "@/lib/platform/db/schema/checkpoints";

type Row = typeof checkpoints.$inferSelect;
type Saver = BaseCheckpointSaver<string>;

/** Before this format, LangGraph kept pending sends among the parent's writes. Its contract asks savers to move them. */
const FORMAT_WITH_TASKS_CHANNEL = 4;

export function configOf(threadId: string, namespace: string, checkpointId: string): RunnableConfig {
  return { configurable: { thread_id: threadId, checkpoint_ns: namespace, checkpoint_id: checkpointId } };
}

/** Joins a checkpoint's row with its channels' values and its pending writes. */
export async function loadTuple(db: Db, saver: Saver, row: Row): Promise<CheckpointTuple> {
  const checkpoint: Checkpoint = await saver.serde.loadsTyped("json", row.checkpoint);
  checkpoint.channel_values = await loadValues(db, saver, row, checkpoint);

  if (checkpoint.v < FORMAT_WITH_TASKS_CHANNEL && row.parent_id) {
    const parentWrites = await loadWrites(db, saver, { ...row, checkpoint_id: row.parent_id });
    const versions = Object.values(checkpoint.channel_versions);
    checkpoint.channel_values[TASKS] = parentWrites.filter((write) => write[1] === TASKS).map((write) => write[2]);
    checkpoint.channel_versions[TASKS] =
      versions.length > 0 ? maxChannelVersion(...versions) : saver.getNextVersion(undefined);
  }
  return {
    config: configOf(row.thread_id, row.namespace, row.checkpoint_id),
    parentConfig: row.parent_id ? configOf(row.thread_id, row.namespace, row.parent_id) : undefined,
    checkpoint,
    pendingWrites: await loadWrites(db, saver, row),
  };
}

async function loadValues(db: Db, saver: Saver, row: Row, checkpoint: Checkpoint): Promise<Record<string, unknown>> {
  const wanted = Object.entries(checkpoint.channel_versions).map(([channel, version]) =>
    and(eq(checkpointValues.channel, channel), eq(checkpointValues.version, String(version))),
  );
  if (wanted.length === 0) return {};
  const stored = await db
    .select()
    .from(checkpointValues)
    .where(
      and(eq(checkpointValues.thread_id, row.thread_id), eq(checkpointValues.namespace, row.namespace), or(...wanted)),
    );
  const entries = stored.map(async ({ channel, type, value }) => [channel, await saver.serde.loadsTyped(type, value)]);
  return Object.fromEntries(await Promise.all(entries));
}

async function loadWrites(db: Db, saver: Saver, row: Row): Promise<CheckpointPendingWrite[]> {
  const stored = await db
    .select()
    .from(checkpointWrites)
    .where(
      and(
        eq(checkpointWrites.thread_id, row.thread_id),
        eq(checkpointWrites.namespace, row.namespace),
        eq(checkpointWrites.checkpoint_id, row.checkpoint_id),
      ),
    )
    .orderBy(checkpointWrites.task_path, checkpointWrites.task_id, checkpointWrites.position);
  return Promise.all(
    stored.map(async ({ task_id, channel, type, value }) => [
      task_id,
      channel,
      await saver.serde.loadsTyped(type, value),
    ]),
  );
}
