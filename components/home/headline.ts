import type { Condition } from "@/lib/core/models/condition";
import { counted } from "@/lib/core/words";

const TROUBLED: Condition[] = ["failed", "broken", "harmed", "escalated", "stale", "drifted"];
const UNJUDGED: Condition[] = ["unchecked", "insufficient_data", "new_champion", "new_baseline", "paused"];
const BUSY: Condition[] = ["running", "acting"];
const WELL: Condition[] = ["stable", "harmless"];

/** Answers "what needs me?". It says that all is well only when every model has been seen to be. */
export function headline(conditions: Condition[], hasOpenIncident: boolean): { title: string; detail: string } {
  const count = (group: Condition[]): number => conditions.filter((condition) => group.includes(condition)).length;
  const [waiting, troubled, well] = [count(["awaiting_approval"]), count(TROUBLED), count(WELL)];

  const parts = Object.entries({
    "waiting for a decision": waiting,
    "in need of a look": troubled,
    "being worked on": count(BUSY),
    "not judged yet": count(UNJUDGED),
    "doing well": well,
  }).flatMap(([state, models]) => (models > 0 ? `${models} ${state}` : []));
  const detail = `${counted(conditions.length, "model")}: ${parts.join(", ")}.`;

  if (waiting > 0) return { title: `${counted(waiting, "decision is", "decisions are")} waiting for you`, detail };
  if (troubled > 0) return { title: `${counted(troubled, "model needs", "models need")} a look`, detail };
  if (hasOpenIncident) return { title: "An incident is open", detail };
  return { title: well === conditions.length ? "All is well" : "Nothing to decide", detail };
}
