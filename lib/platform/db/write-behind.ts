import type { Context } from "@/lib/platform/context";
import { type Tx, write } from "./write";

export type Change = (tx: Tx) => Promise<unknown>;

export interface WriteBehind {
  /** Does not wait for the commit. Throws if an earlier one has failed. */
  add(change: Change): Promise<void>;
  /** Waits until all that was added has committed. */
  flush(): Promise<void>;
}

/**
 * Commits changes in order, as soon as their maker waits for anything: those made without a pause share a commit.
 * A crash or a failure loses only the newest, so it is for work that changes nothing else and can be done again.
 */
export function writeBehind(ctx: Context): WriteBehind {
  const waiting: Change[] = [];
  let committed = Promise.resolve();
  let failure: { error: unknown } | undefined;

  async function commit(): Promise<void> {
    if (failure) return;
    let changes: Change[] | undefined;
    await write(ctx, async (tx) => {
      changes ??= waiting.splice(0);
      for (const change of changes) await change(tx);
    }).catch((error) => {
      failure = { error };
    });
  }

  return {
    async add(change): Promise<void> {
      if (failure) throw failure.error;
      const now = ctx.clock().toISOString();
      waiting.push((tx) => change({ ...tx, now }));
      if (waiting.length === 1) committed = committed.then(commit);
    },
    async flush(): Promise<void> {
      await committed;
      if (failure) throw failure.error;
    },
  };
}
