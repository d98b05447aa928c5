import { z } from "zod";
import type { Page } from "@/lib/core/paging";
import { parseInput } from "@/lib/core/parse";

/** A page of a list as the API gives it: `{ approvals: [...], next }`. */
export async function named<Item>(key: string, page: Promise<Page<Item>>): Promise<Record<string, unknown>> {
  const { items, next } = await page;
  return { [key]: items, next };
}

export function idParam(text: string): number {
  return parseInput(z.coerce.number().int().positive(), text, "The id in the path");
}
