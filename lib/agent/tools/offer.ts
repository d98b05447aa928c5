import type { ToolDefinition } from "@langchain/core/language_models/base";
import { z } from "zod";
import type { Tool } from "./tool";

/** Tools as a language model is told of them. */
export function offer(tools: Record<string, Pick<Tool, "description" | "args">>): ToolDefinition[] {
  return Object.entries(tools).map(([name, { description, args }]) => {
    const { $schema: _, ...parameters } = z.toJSONSchema(args, { io: "input" });
    return { type: "function", function: { name, description, parameters } };
  });
}
