import { z } from "zod";
import { isDriftpenError } from "@/lib/core/errors";
import { type HistoryEntry, HistorySearch, searchHistory } from "@/lib/features/operating/queries/search";
import { readFleet } from "@/lib/features/watching/queries/conditions";
import { getModelStatus, type ModelStatus } from "@/lib/features/watching/queries/status";
import type { ReadContext } from "@/lib/platform/context";
import type { Llm } from "@/lib/platform/llm/request";
import { converse } from "./converse";

const MOST_MODELS = 5;

const QuestionText = z.string().trim().min(1).max(2000);

export const OpsQuestion = z.strictObject({
  question: QuestionText,
  /** The conversation so far, oldest first. The server keeps none of it. */
  earlier: z
    .array(z.strictObject({ question: QuestionText, answer: z.string().min(1).max(50_000) }))
    .max(10)
    .default([]),
});

export interface OpsAnswer {
  /** Plain text with Markdown links to the dashboard. Null with no provider, or when it failed. */
  answer: string | null;
  provider: string | null;
  failure: string | null;
  /** The models that the question names, or else the most pressing. */
  models: ModelStatus[];
  results: HistoryEntry[];
}

/** Answers a question about the models and their history. Its context cannot write. */
export async function answerQuestion(
  ctx: ReadContext,
  llm: Llm | undefined,
  { question, earlier }: z.output<typeof OpsQuestion>,
  signal?: AbortSignal,
): Promise<OpsAnswer> {
  const fleet = (await readFleet(ctx)).ranked.map(({ name }) => name);
  const { named, rest } = findNames(question, fleet);
  const shown = (named.length > 0 ? named : fleet).slice(0, MOST_MODELS);
  const models = await Promise.all(shown.map((name) => getModelStatus(ctx, name)));
  const results = await (named.length === 1 ? searchModel(ctx, named[0], rest) : search(ctx, question));

  const found = { answer: null, provider: llm?.provider ?? null, failure: null, models, results };
  if (!llm) return found;
  try {
    return { ...found, answer: await converse(ctx, llm, { question, earlier, found: [models, results] }, signal) };
  } catch (error) {
    if (!isDriftpenError(error)) throw error;
    return { ...found, failure: error.message };
  }
}

/** Longer names are taken out first, so that "churn-eu" does not also name "churn". */
function findNames(question: string, names: string[]): { named: string[]; rest: string } {
  const spaced = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")} `;
  const named: string[] = [];
  let rest = spaced(question);
  for (const name of names.toSorted((a, b) => b.length - a.length)) {
    const words = spaced(name).replace(/ +/g, " ");
    if (!rest.includes(words)) continue;
    named.push(name);
    rest = rest.replaceAll(words, " ");
  }
  return { named, rest };
}

/** When no word matches, as in "what happened to churn?", the newest entries are the answer. */
async function searchModel(ctx: ReadContext, model: string, query: string): Promise<HistoryEntry[]> {
  const matches = await search(ctx, query, model);
  return matches.length > 0 ? matches : search(ctx, "", model);
}

function search(ctx: ReadContext, query: string, model?: string): Promise<HistoryEntry[]> {
  return searchHistory(ctx, { ...HistorySearch.parse({}), query, model });
}
