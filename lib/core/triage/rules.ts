// Every value that moves a verdict, but for the gate's least gain.
// Shares are of the champion's expected loss, and a period is as long as the
// model's reference: in time where it has a time column, and otherwise in rows.
import type { ModelSettings } from "@/lib/core/models/settings";

/** What a retrain's page costs, in periods of expected loss. A 12% saving reaches it in a tenth of a period. */
export const PRICE = 0.01;

/** Harm that no retrain mends leaves a person less to do, so its page costs this many times as much. */
export const HARM_PRICES = 15;

/** A sound model's loss wanders by about this share, so a smaller rise is no harm. */
export const LEAST_HARM = 0.1;

/** A declared segment wanders by about this share. Any other segment, and a classifier's decisions, get `WORSE` times it. */
export const PART_HARM = 0.25;

/** In standard errors. It is strict because every window brings another look. */
export const SURE = 3;

/** Windows are pooled until they make this share of a period, so that finer cuts bring no more looks. */
export const STEP = 1 / 40;

/** A window under this share of a period may be a single day or shift, whose rows cannot show how much days differ. */
export const SHORT = 1 / 20;

/** One or two summaries can be a passing change. This many show that a problem has ended, or that a promotion has held. */
export const LASTING = 3;

/** A problem that a person has answered is asked about again once it is this many times as large. */
export const WORSE = 2;

/** A class is lost when its recall is down to this share of what was expected. */
export const REMNANT = 0.2;

/** A smaller share of the rows, or a smaller gap between two sets of them, cannot bias a metric by much. */
export const SLIGHT = 0.05;

export function priceOf({ page_price = PRICE }: Pick<ModelSettings, "page_price">): number {
  return page_price;
}
