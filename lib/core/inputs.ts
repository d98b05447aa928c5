import { z } from "zod";

export const WebAddress = z.url({ protocol: /^https?$/ });

/** What a person may add to a decision. */
export const Note = z.string().trim().max(2000).nullish();
