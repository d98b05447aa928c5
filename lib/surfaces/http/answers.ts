import { z } from "zod";
import type { Page } from "@/lib/core/paging";
import { parseInput } from "@/lib/core/parse";

type Named<Key extends string, Item> = Record<Key, Item[]> & Pick<Page<Item>, "next">;

/** A page of a list as the API gives it: `{ approvals: [...], next }`. */
export async function named<Key extends string, Item>(key: Key, page: Promise<Page<Item>>): Promise<Named<Key, Item>> {
  const { items, next } = await page;
  return { [key]: items, next } as Named<Key, Item>;
}

export function idParam(text: string): number {
  return parseInput(z.coerce.number().int().positive(), text, "The id in the path");
}
