import { z } from "zod";
import { COLUMN_TYPES } from "@/lib/core/checks/report";
import { GateSettings } from "@/lib/core/gate/settings";
import { TEXT_POLICIES } from "@/lib/core/traffic/calls";
import { LONGEST_COLUMN_NAME, MOST_COLUMNS } from "./column-roles";
import { MOST_RULES, UserRule } from "./user-rules";

const Thresholds = z.strictObject({ psi: z.number().min(0).optional(), ks: z.number().min(0).max(1).optional() });

/** Settings are read with the model at every request, so they may not outgrow a table's columns. */
function byColumn<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(z.string().max(LONGEST_COLUMN_NAME), value)
    .refine((given) => Object.keys(given).length <= MOST_COLUMNS, `names more than ${MOST_COLUMNS} columns`);
}

/** How a model's tables are read and judged. Each key is optional. */
export const ModelSettings = z.strictObject({
  /** Spellings of a missing value, besides the usual ones. */
  missing: z.array(z.string().max(100)).max(100).optional(),
  encoding: z.string().max(40).optional(),
  /** Decides dates such as 03/04/2026. */
  date_order: z.enum(["dmy", "mdy"]).optional(),
  types: byColumn(z.enum(COLUMN_TYPES)).optional(),
  thresholds: Thresholds.optional(),
  column_thresholds: byColumn(Thresholds).optional(),
  /** How long a row's label takes to be final. After that, no more are waited for. */
  label_delay_hours: z.number().min(0).max(100_000).optional(),
  /** The label of a row that got none in that time, such as "0" where only frauds are reported. */
  missing_label: z
    .union([z.string().max(200), z.number(), z.boolean()])
    .transform(String)
    .optional(),
  /** The rows of checks older than this are deleted. Left out, nothing is. */
  retention_days: z.number().min(1).max(100_000).optional(),
  /** If so, the reference flatters the model, and its expected level comes from the first labelled rows. */
  reference_is_training_set: z.boolean().optional(),
  /** What waiting must have cost before a person is paged, in periods of the expected loss. Lower pages sooner. */
  page_price: z.number().positive().max(100).optional(),
  /** The score from which the model flags a row, where no prediction is logged. */
  threshold: z.number().optional(),
  /** Your own limits on a metric. Each pages once when it is broken. */
  rules: z.array(UserRule).max(MOST_RULES).optional(),
  /** What a challenger may not give up for its gain. */
  gate: GateSettings.optional(),
  /** Of live traffic: whether users' words are kept, have their addresses and numbers masked, or are dropped. */
  text: z.enum(TEXT_POLICIES).optional(),
  /** Of live traffic: lets a page name a topic by its words. */
  share_words: z.boolean().optional(),
  /** Of live traffic: the LLM whose questions are asked to confirm a page, and how many calls one page may cost. */
  questionnaire: z.strictObject({ llm: z.string().min(1).max(200), max_calls: z.int().min(1).default(200) }).optional(),
});
export type ModelSettings = z.output<typeof ModelSettings>;

/** Those that suit a model of live traffic. */
export const TrafficSettings = ModelSettings.pick({
  text: true,
  share_words: true,
  questionnaire: true,
  rules: true,
  retention_days: true,
  encoding: true,
  date_order: true,
});
