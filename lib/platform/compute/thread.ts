import { type ErrorCode, isDriftpenError } from "@/lib/core/errors";
import * as tasks from "./tasks";

/** A thrown error would lose its code on the way between threads, so a refusal travels as a value. */
export type TaskOutcome = { result: unknown } | { refusal: { code: ErrorCode; message: string } };

const TASKS: Record<string, (input: never) => unknown> = tasks;

export default async function runTask({ name, input }: { name: string; input: never }): Promise<TaskOutcome> {
  try {
    return { result: await TASKS[name](input) };
  } catch (error) {
    if (isDriftpenError(error)) return { refusal: { code: error.code, message: error.message } };
    throw error;
  }
}
