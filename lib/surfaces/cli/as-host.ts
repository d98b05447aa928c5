import type { Context } from "@/lib/platform/context";
import { openContext } from "@/lib/platform/open-context";
import { hostActor } from "./host-actor";

/** Runs one operation on the data folder, whether or not a server has it open. */
export async function asHost<Result>(operation: (ctx: Context) => Promise<Result>): Promise<Result> {
  const { ctx, close } = await openContext(process.env);
  return operation({ ...ctx, actor: hostActor("cli") }).finally(close);
}
