import { stringify } from "yaml";
import { z } from "zod";
import { permit } from "@/lib/core/access";
import { callRolesOf } from "@/lib/core/models/column-roles";
import { ScheduleInput } from "@/lib/core/schedules/schedule";
import { FEED_KINDS, FeedInput } from "@/lib/core/sources/inputs";
import { listFeeds } from "@/lib/features/intake/queries/feeds";
import { LlmSettings, NewLlm } from "@/lib/features/llms/configure";
import { getLlm } from "@/lib/features/llms/queries/llms";
import { NewModel, NewTraffic } from "@/lib/features/models/create";
import { getModel, type Model } from "@/lib/features/models/queries/models";
import { findSchedule } from "@/lib/features/models/queries/schedules";
import type { Context, Reader } from "@/lib/platform/context";

const schedule = ScheduleInput.nullish();
const feeds = z.partialRecord(z.enum(FEED_KINDS), FeedInput).nullish();

const TabularDefinition = NewModel.extend({ schedule, feeds });
const LlmDefinition = NewLlm.extend({ schedule });
const TrafficDefinition = NewTraffic.extend({ schedule, feeds });

/** All that a person chooses about a model. What it leaves out takes its default, whatever was there before. */
export const Definition = z.discriminatedUnion("kind", [TabularDefinition, LlmDefinition, TrafficDefinition]);
export type Definition = z.output<typeof Definition>;
/** As a person writes one, with defaults left out. */
export type WrittenDefinition = z.input<typeof Definition>;
export type TabularDefinition = z.output<typeof TabularDefinition>;

/** Where the path has the name already. */
export const UnnamedDefinition = z.discriminatedUnion("kind", [
  TabularDefinition.partial({ name: true }),
  LlmDefinition.partial({ name: true }),
  TrafficDefinition.partial({ name: true }),
]);

/** A definition that would change nothing if it were applied. */
export async function readDefinition(ctx: Context, name: string): Promise<WrittenDefinition> {
  permit(ctx, "read");
  const model = await getModel(ctx, name);
  const schedule = await findSchedule(ctx, model);
  const common = { name, ...(model.kind === "llm" ? await llmPartOf(ctx, model) : await tabularPartOf(ctx, model)) };
  return withoutBlanks({ ...common, schedule: schedule && pick(schedule, ScheduleInput) }) as WrittenDefinition;
}

export function toYaml(definition: WrittenDefinition): string {
  // Older YAML readers take an unquoted `no` or `on` for a truth value.
  return stringify(definition, { compat: "yaml-1.1", aliasDuplicateObjects: false });
}

async function llmPartOf(ctx: Reader, model: Model): Promise<object> {
  const { kind, description, tags, owner } = model;
  return { kind, description, tags, owner, ...pick(await getLlm(ctx, model.name), LlmSettings) };
}

async function tabularPartOf(ctx: Reader, model: Model): Promise<object> {
  const fed = (await listFeeds(ctx, model)).map((feed) => [feed.kind, withoutBlanks(pick(feed, FeedInput))]);
  const own =
    model.kind === "traffic"
      ? { ...pick(model, NewTraffic), columns: callRolesOf(model.columns) }
      : pick(model, NewModel.omit({ kind: true }));
  return { ...own, feeds: Object.fromEntries(fed) };
}

/** The part of a stored row that its input schema can set. */
function pick(row: Record<string, unknown>, { shape }: z.ZodObject): object {
  return Object.fromEntries(Object.keys(shape).map((key) => [key, row[key]]));
}

/** A key that is null or empty says the same as one that is left out. */
export function withoutBlanks(fields: object): Record<string, unknown> {
  const isBlank = (value: unknown): boolean =>
    typeof value === "object" ? Object.keys(value ?? {}).length === 0 : value === undefined || value === "";
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value)));
}
