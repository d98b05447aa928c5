import type { InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Permission } from "@/lib/core/access";
import type { Context } from "@/lib/platform/context";

/** Whom a connection acts for. */
export interface Caller {
  ctx: Context;
  /** Waits for something that a job brings about. With no server running, this is when the job is done. */
  untilDone<Result>(waiting: Promise<Result>): Promise<Result>;
}

/** One entry into a tool. A tool that samples is entered again with each round of answers. */
export interface Call extends Caller {
  request: ServerContext["mcpReq"];
  canSample: boolean;
}

export type Reply = Record<string, unknown> | InputRequiredResult;

export interface McpTool<Args extends z.ZodObject = z.ZodObject> {
  description: string;
  access: Permission;
  args: Args;
  run(call: Call, args: z.output<Args>): Promise<Reply>;
}

export function mcpTool<Args extends z.ZodObject>(definition: McpTool<Args>): McpTool<Args> {
  return definition;
}
