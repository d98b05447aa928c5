import type { Actor } from "@/lib/core/access";
import { SECOND } from "@/lib/platform/clock";
import { Postponed } from "@/lib/platform/jobs/postponed";

/** Takes a place, or refuses. Gives the function that frees it. */
export type InFlightLimit = (actor: Actor) => () => void;

/** A caller with nothing in flight always gets a place, so that one token's flood never shuts out an approval. */
export function createInFlightLimit(most: number, what: string): InFlightLimit {
  const byCaller = new Map<string, number>();
  let total = 0;

  function count(caller: string, change: number): void {
    const held = (byCaller.get(caller) ?? 0) + change;
    if (held > 0) byCaller.set(caller, held);
    else byCaller.delete(caller);
    total += change;
  }

  return ({ channel, name }) => {
    const caller = `${channel}:${name}`;
    if (total >= most && byCaller.has(caller)) {
      throw new Postponed(SECOND, `The server has its limit of ${most} ${what}. Nothing was done; try again.`);
    }
    count(caller, 1);
    return () => count(caller, -1);
  };
}
