import type { StructuredToolParams } from "@langchain/core/tools";
import { z } from "zod";
import type { Tool } from "./tool";

/** Tools as a language model is told of them. LangChain's own form lets each vendor's package fit them to its API. */
export function offer(tools: Record<string, Pick<Tool, "description" | "args">>): StructuredToolParams[] {
  return Object.entries(tools).map(([name, { description, args }]) => {
    const { $schema: _, ...schema } = z.toJSONSchema(args, { io: "input", override: dropFormat });
    return { name, description, schema: schema as StructuredToolParams["schema"] };
  });
}

/** Gemini refuses a whole request for a format such as `date`. The arguments are checked when they come back. */
function dropFormat({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.format;
  delete jsonSchema.pattern;
}
